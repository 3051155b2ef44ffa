"""The operators that a sweep knows: a specification for each, in a module for each family."""
