"""The publisher writes a private copy of a user's code into a script, with no more of it than the failure needs."""
