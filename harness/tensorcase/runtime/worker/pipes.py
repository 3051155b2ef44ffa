"""The pipes between a child and the worker: its reports, its early and its late output, and its further requests."""

from __future__ import annotations

import ctypes
import os
import select
import sys
import time
from contextlib import suppress
from typing import Any, Generic, TypeVar

from ...model import wire
from . import channel

OUTPUT_LIMIT = 64 * 1024
FIRST_PRIVATE_FD = 200
REQUESTS_FD = FIRST_PRIVATE_FD + 3
TRICKLE = 4096  # bytes
# Two lines among a child's reports that are no records.
FINISHED, WAITING = b"finished\n", b"waiting\n"

Report = TypeVar("Report")


class Reporter(Generic[Report]):
    """The child's end: records go to the parent, and output is filed under the early or the late stream."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        # The parent holds each pipe under the same number, so one that a case closes can be opened again.
        self._parents = f"/proc/{os.getppid()}/fd"
        self._inodes = {each: os.fstat(each).st_ino for each in (FIRST_PRIVATE_FD, FIRST_PRIVATE_FD + 1)}

    def _pipe(self, descriptor: int) -> int:
        """Return a descriptor for one of the pipes, which is opened again if the case has closed it."""
        with suppress(OSError):
            if os.fstat(descriptor).st_ino == self._inodes[descriptor]:
                return descriptor
        return os.open(f"{self._parents}/{descriptor}", os.O_WRONLY)

    def _write(self, lines: bytes) -> None:
        if os.getpid() == self.pid:  # a process that the case forked does not speak for it
            channel.write(self._pipe(FIRST_PRIVATE_FD), lines)

    def send(self, report: Report) -> None:
        self._write(channel.line_of(report))

    def finish(self, report: Report) -> None:
        """Send the last report. The worker then gives the process only a few seconds to exit."""
        flush()
        self._write(channel.line_of(report) + FINISHED)

    def wait(self) -> str:
        """Wait for the path of the next request. It is empty if the worker has ended."""
        self._write(WAITING)
        return os.fsdecode(os.read(REQUESTS_FD, select.PIPE_BUF))

    def start_late_output(self) -> None:
        flush()
        late = self._pipe(FIRST_PRIVATE_FD + 1)
        for descriptor in 1, 2:
            os.dup2(late, descriptor)


def flush() -> None:
    """Flush Python's standard streams and C's."""
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):  # the case may have closed or replaced it
            stream.flush()
    ctypes.CDLL(None).fflush(None)


class Excerpt:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.dropped = 0

    def extend(self, data: bytes) -> None:
        self.kept += data
        excess = max(0, len(self.kept) - OUTPUT_LIMIT)
        del self.kept[OUTPUT_LIMIT // 2 : OUTPUT_LIMIT // 2 + excess]
        self.dropped += excess

    def text(self) -> str:
        gap = b"\n[%d bytes left out]\n" % self.dropped if self.dropped else b""
        return (self.kept[: OUTPUT_LIMIT // 2] + gap + self.kept[OUTPUT_LIMIT // 2 :]).decode(errors="replace")


class Pipes:
    """The pipes of one child. They are made before the fork, after which each side takes its own ends."""

    def __init__(self) -> None:
        self._reports = bytearray()
        self.early, self.late = Excerpt(), Excerpt()
        self._sinks: dict[int, bytearray | Excerpt] = {}
        self._writers = []
        for descriptor, sink in enumerate((self._reports, self.late, self.early), FIRST_PRIVATE_FD):
            reader, writer = os.pipe()
            self._sinks[os.dup2(reader, descriptor, inheritable=False)] = sink  # type: ignore[assignment]
            os.close(reader)
            self._writers.append(writer)
        self._written_to = set(self._sinks)
        self._requests = os.pipe()  # the worker keeps both ends, so that writing to a dead child is no error

    def take_childs_ends(self) -> None:
        reports, late, early = self._writers
        for old, new in (early, 1), (early, 2), (reports, FIRST_PRIVATE_FD), (late, FIRST_PRIVATE_FD + 1):
            os.dup2(old, new)
        os.close(self._requests[1])
        os.dup2(self._requests[0], REQUESTS_FD)

    def take_parents_ends(self) -> None:
        for writer in self._writers:
            os.close(writer)

    def hand_over(self, path: str) -> None:
        """Give a waiting child the path of its next request."""
        os.write(self._requests[1], os.fsencode(path))

    def read(self, timeout: float) -> bool:
        """Read what the child has written, and return whether anything came.

        With no writer left the child is probably ending, so the wait is short.
        """
        select.select(list(self._written_to), [], [], timeout if self._written_to else min(timeout, 0.001))
        before, came = len(self._reports), False
        for descriptor in select.select(list(self._sinks), [], [], 0)[0]:
            data = os.read(descriptor, 1 << 20)
            self._sinks[descriptor].extend(data)
            if data:
                self._written_to.add(descriptor)
                came = True
            else:
                self._written_to.discard(descriptor)
        if timeout and 0 < len(self._reports) - before < TRICKLE < before:
            time.sleep(0.01)  # to be woken by each of a sweep's reports would cost a tenth of its time
        return came

    @property
    def finished(self) -> bool:
        """Whether the child has sent its last report."""
        return self._reports.endswith(FINISHED)

    @property
    def waiting(self) -> bool:
        """Whether the child has asked for another request."""
        return self._reports.endswith(WAITING)

    def reports(self) -> list[Any]:
        """Return the reports since this was last asked. One that the child's death has cut short is dropped."""
        lines = self._reports.split(b"\n")[:-1]
        self._reports.clear()
        return [wire.loads(line) for line in lines if line + b"\n" not in (FINISHED, WAITING)]

    def close(self) -> None:
        """Read what is left, once nothing can write any more."""
        while self.read(0):
            pass
        for descriptor in (*self._sinks, *self._requests):
            os.close(descriptor)
