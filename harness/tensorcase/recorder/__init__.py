"""The recorder: it starts a user's program, hears its calls, and copies its functions."""
