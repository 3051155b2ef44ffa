"""Audit's part of the agent. It takes samples of the program's calls, and watches for accidents. It judges no call."""
