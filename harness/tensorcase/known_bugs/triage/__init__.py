"""Triage: from a pasted report to its root error, advice, and the known bugs that it may be."""
