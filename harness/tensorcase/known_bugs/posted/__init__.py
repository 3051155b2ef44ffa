"""Code as people post it in a report, and the scripts that can be made of it. None of it is executed here."""
