"""The part of the recorder that runs inside each process of the user's program."""
