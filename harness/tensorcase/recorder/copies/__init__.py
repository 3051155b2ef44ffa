"""The copier's side in the controller. It writes a user's code into a script, with no more than the failure needs."""
