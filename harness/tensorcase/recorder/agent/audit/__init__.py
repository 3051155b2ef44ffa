"""Audit's part of the agent. It only takes notes in the program's process: the checks are made in a worker."""
