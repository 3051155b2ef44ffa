"""Run a user's script in their own interpreter, and see how it fails."""
