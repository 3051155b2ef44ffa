"""All that runs inside an environment. Python 3.7 and later; only the standard library, NumPy and the framework."""
