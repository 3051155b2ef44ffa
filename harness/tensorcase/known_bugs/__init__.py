"""The known bugs: cases, findings, the index of both, and triage."""
