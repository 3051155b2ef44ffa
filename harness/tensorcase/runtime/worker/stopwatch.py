"""A stopwatch that leaves out the time spent waiting for a core, so that a busy machine reaches no time limit."""

from __future__ import annotations

import functools
import os
import re
import time
from contextlib import suppress
from typing import Mapping, NamedTuple

NANOSECOND = 1e-9
# Laps are far shorter than this, unless the machine was suspended or the stopwatch's own process was stopped.
LONGEST_LAP = 2.0
STATUS = re.compile(rb"^State:\s*(\w).*^voluntary_ctxt_switches:\s*(\d+)", re.MULTILINE | re.DOTALL)


class ThreadUsage(NamedTuple):
    """What the scheduler has counted for one thread."""

    running: float = 0.0  # seconds on a core
    waiting: float = 0.0  # seconds on the run queue
    sleeps: int = 0
    is_runnable: bool = False


class Stopwatch:
    """About how long this process and its descendants would have taken with the machine to themselves.

    It must be read often, since a thread takes its counts with it when it ends. Where the kernel keeps none, it gives
    the time that has passed.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self.read_at = time.monotonic()
        self._threads = usage(os.getpid())

    def read(self) -> float:
        """Bring `seconds` up to date, and return it."""
        now, threads = time.monotonic(), usage(os.getpid())
        lap = without_waiting(now - self.read_at, self._threads, threads, _cores())
        self.seconds += min(lap, LONGEST_LAP)
        self.read_at, self._threads = now, threads
        return self.seconds


def without_waiting(
    elapsed: float, before: Mapping[int, ThreadUsage], after: Mapping[int, ThreadUsage], cores: int
) -> float:
    """Return the seconds between two readings, less those in which a thread waited for a core.

    Threads may wait at the same time, or for each other's core. So it is never less than their work would need on
    an idle machine, which is also how a busy hang in many threads reaches its limit.
    """
    running, waiting = [0.0], 0.0
    for thread, new in after.items():
        old = before.get(thread, ThreadUsage())
        running.append(new.running - old.running)
        if old.is_runnable and new.is_runnable and new.sleeps == old.sleeps:
            # The kernel counts a wait only once it is over, and leaves out what a hypervisor or a CPU quota takes.
            waiting += elapsed - running[-1]
        else:
            waiting += new.waiting - old.waiting
    return min(elapsed, max(elapsed - waiting, *running, sum(running) / cores))


def usage(pid: int) -> dict[int, ThreadUsage]:
    """Return the counts of each thread of a process and of its descendants, by the thread's id."""
    found: dict[int, ThreadUsage] = {}
    if not is_counted():
        return found
    with suppress(OSError):  # the process has just ended
        for thread in os.listdir(f"/proc/{pid}/task"):
            folder = f"/proc/{pid}/task/{thread}"
            with suppress(OSError):  # the thread has
                found[int(thread)] = _of_thread(folder)
                for child in _read(f"{folder}/children").split():
                    found.update(usage(int(child)))
    return found


def _of_thread(folder: str) -> ThreadUsage:
    running, waiting, _ = (int(each) * NANOSECOND for each in _read(f"{folder}/schedstat").split())
    status = STATUS.search(_read(f"{folder}/status"))
    if status is None:
        return ThreadUsage(running, waiting)
    return ThreadUsage(running, waiting, sleeps=int(status[2]), is_runnable=status[1] == b"R")


@functools.lru_cache(maxsize=None)
def is_counted() -> bool:
    """Whether the kernel keeps these counts. One that does not has no such file, or fills it with zeros."""
    try:
        return any(map(int, _read("/proc/self/schedstat").split()))
    except OSError:
        return False


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
