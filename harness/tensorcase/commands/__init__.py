"""The work of each command. `cli/` parses the arguments, and `api/` offers the same to Python."""
