"""A user's program while it runs. It is a child like any that a shell starts, and is never sent SIGKILL.

It has our standard streams and is in our process group, so a terminal's Ctrl-C and Ctrl-Z reach it directly.
"""

import math
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tensorcase import signals
from tensorcase.recorder import process_tree
from tensorcase.recorder.agent.request import IMPORTED
from tensorcase.streams import Progress

POLL_SECONDS = 0.1
IMPORT_SECONDS = 60  # after which the budget starts, even if no framework has been imported
SAVING_SECONDS = 300  # between the budget's SIGINT and a SIGTERM
REMINDER_SECONDS = 10
PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")  # a scheduler asks for a checkpoint with the last two

Stream = IO[Any] | int | None


@contextmanager
def running(
    words: Sequence[str],
    folder: Path,
    progress: Progress,
    *,
    budget: float | None = None,
    stdin: Stream = None,
    output: Stream = None,
) -> Iterator["RunningProgram"]:
    """Start a recording's command. However the block ends, it waits for the program."""
    program = RunningProgram(folder, progress, budget)
    with signals.handled(PASSED_ON, program.on_signal):
        program.start(words, stdin, output)
        try:
            yield program
        finally:
            program.wait()


class RunningProgram:
    """A program that has been started, with a thread that passes signals on to it and keeps its budget."""

    def __init__(self, folder: Path, progress: Progress, budget: float | None) -> None:
        self._folder, self._progress, self._budget = folder, progress, budget
        self._signals: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._census = process_tree.Census(folder)
        self._clock_start = math.inf
        self._reminded = False
        self.interrupted = False  # tensorcase was asked to stop, and has passed that on
        self.stopped_at: float | None = None  # when the budget ended
        self.overran = False  # it was still running long after that

    def start(self, words: Sequence[str], stdin: Stream, output: Stream) -> None:
        self._witness = _witness()
        self._process = subprocess.Popen(words, stdin=stdin, stdout=output, stderr=output, close_fds=False)
        self._clock_start = time.monotonic() + IMPORT_SECONDS
        self._supervisor.start()

    @property
    def status(self) -> int | None:
        """Its exit status as a shell gives it, or None while it runs."""
        if self._supervisor.is_alive():
            return None
        code = self._process.poll()
        return 128 - code if code and code < 0 else code

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def unwatched(self) -> list[str]:
        """A phrase for each of its processes that the recorder could not follow."""
        return list(self._census.unwatched)

    def wait(self) -> None:
        self._supervisor.join()
        self._process.wait()

    def on_signal(self, number: int, frame: object) -> None:
        self.interrupted |= number in signals.STOPS
        self._signals.put(number)

    def _supervise(self) -> None:
        """Look after the program until it ends. This has a thread, since the caller's checks can take long."""
        while self._process.poll() is None:
            with suppress(queue.Empty):
                self._pass_on(self._signals.get(timeout=POLL_SECONDS))
            self._census.look(self._process.pid)
            if self._budget:
                self._keep_budget(self._budget)
        self._witness.communicate()
        self._census.look_for_survivors()

    def _pass_on(self, first: int) -> None:
        """Send the program the signals that were sent to us alone.

        It has had those that went to the group, and a second SIGINT would cut its saving short.
        """
        try:
            self._witness.wait(POLL_SECONDS)
        except subprocess.TimeoutExpired:
            went_to_the_group = False
        else:
            went_to_the_group = True
            self._witness.communicate()
            self._witness = _witness()
        numbers = {first}
        while not self._signals.empty():  # `timeout` sends each twice
            numbers.add(self._signals.get())
        if not went_to_the_group:
            for number in numbers:
                self._send(number)

    def _send(self, number: int) -> None:
        """Send the program a signal. SIGINT also goes, as Ctrl-C would, to its descendants in our group."""
        others = process_tree.descendants(self._process.pid) if number == signal.SIGINT else []
        self._process.send_signal(number)
        for pid in others:
            with suppress(OSError):
                if os.getpgid(pid) == os.getpgrp():
                    os.kill(pid, number)

    def _keep_budget(self, budget: float) -> None:
        """Send SIGINT once the budget has ended, and SIGTERM if the program is still running long after."""
        now = time.monotonic()
        if (self._folder / IMPORTED).exists() or self._census.unwatched:
            self._clock_start = min(self._clock_start, now)
        if self.stopped_at is None:
            if now >= self._clock_start + budget and not self.interrupted and self._process.poll() is None:
                self.stopped_at = now
                self._send(signal.SIGINT)
        elif now > self.stopped_at + SAVING_SECONDS and not self.overran:
            self.overran = True
            self._send(signal.SIGTERM)
        elif now > self.stopped_at + REMINDER_SECONDS and not self._reminded:
            self._reminded = True
            self._progress(f"The program has been sent SIGINT. It has {SAVING_SECONDS:g} s to end, then gets SIGTERM.")


def _witness() -> subprocess.Popen[bytes]:
    """Start an idle process in our group, whose death shows that a signal was sent to the whole group."""
    return subprocess.Popen(["/bin/sh", "-c", "read line"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
