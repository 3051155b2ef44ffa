"""Read, check, run and record case files."""
