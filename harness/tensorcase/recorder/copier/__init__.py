"""The copier's side in the process that holds a user's code. It gathers what that code needs, for the controller."""
