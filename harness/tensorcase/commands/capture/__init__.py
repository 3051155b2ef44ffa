"""`tensorcase capture`: from a program that fails to a minimal case."""
