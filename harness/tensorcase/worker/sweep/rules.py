"""What the controller and the worker both know of the rules. It imports nothing, so the controller needs no NumPy."""

RAISING = ("survives", "internal-error", "accepts-layout", "backward")  # they fail by raising or dying, not by a value
