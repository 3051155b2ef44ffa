"""`tensorcase.check`: a sweep of one function, from its example, inside a user's own tests."""
