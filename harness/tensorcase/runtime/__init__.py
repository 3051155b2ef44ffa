"""Where code runs: environments, the worker inside one, its confinement, and the session that talks to it."""
