"""k2, which builds on torch."""
