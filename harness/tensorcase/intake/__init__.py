"""From a pasted report or a failing script to a case: triage and capture."""
