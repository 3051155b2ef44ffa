"""`tensorcase add`: from a reported issue to a minimal case."""
