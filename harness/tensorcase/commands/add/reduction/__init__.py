"""The cutting down of a script whose bug is in no one call."""
