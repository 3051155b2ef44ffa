"""Capture's part of the agent. It finds the call in which a program fails, and where its operands came from."""
