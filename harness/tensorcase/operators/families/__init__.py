"""The specifications of the built-in operators, in a module for each family."""
