"""The copier gathers a private copy of a user's code, in the process that holds it, for the controller."""
