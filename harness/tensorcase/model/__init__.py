"""The records that all other packages share: programs, judgements, recorded calls, findings and messages."""
