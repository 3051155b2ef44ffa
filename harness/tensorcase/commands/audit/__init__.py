"""Whether a user's program is affected: each kind of call that it makes is put to the engine's rules."""
