"""A time limit on a child's present step. The child sets it in a shared file, and the worker enforces it."""

from __future__ import annotations

import mmap
import os
import time

STARTED, SECONDS = 0, 1  # the places of the file's two floats
FILE_BYTES = 16


class StepLimit:
    """One side's view of the limit. The child and the worker each make one, with the same folder."""

    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "limit"), "a+b") as file:
            file.truncate(FILE_BYTES)
            self._shared = memoryview(mmap.mmap(file.fileno(), FILE_BYTES)).cast("d")
        self._reading = 0.0
        self._step, self._spent = 0.0, 0.0  # the start of the step that the worker last saw, and its time so far

    def start(self, seconds: float) -> None:
        """Begin a new step, which may take this long."""
        self._shared[STARTED] = time.monotonic()
        self._shared[SECONDS] = seconds

    def pause(self) -> float:
        """Stop counting, and return the limit for `resume`."""
        seconds = self._shared[SECONDS]
        self._shared[SECONDS] = 0.0
        return seconds

    def resume(self, seconds: float) -> None:
        self._shared[SECONDS] = seconds

    def is_exceeded(self, reading: float) -> bool:
        """Whether the present step has used up its time. The worker asks at each reading of its stopwatch."""
        lap, self._reading = reading - self._reading, reading
        seconds, started = self._shared[SECONDS], self._shared[STARTED]
        if started != self._step:  # it began during this lap, and how much of that it spent waiting is not known
            self._step, self._spent = started, 0.0
        elif seconds:
            self._spent += lap
        return 0 < seconds <= self._spent
