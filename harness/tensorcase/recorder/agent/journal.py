"""The journal: a file of events that each process of a program appends to, and the controller reads meanwhile."""

from __future__ import annotations

import os
import traceback
from contextlib import contextmanager, suppress
from typing import Callable, Iterable, Iterator

from ...model import wire
from ...model.events import CallsCounted, Event, RecorderFault
from ...runtime.worker.exceptions import clip
from .request import JOURNAL


class Journal:
    """One process's end of the journal."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.calls = 0  # that have been counted since the last write
        self.faulted = False
        self.counters: list[Callable[[], Iterable[Event]]] = []  # each gives what else has been counted since then
        os.register_at_fork(after_in_child=self._forked)

    def _forked(self) -> None:
        self.calls = 0

    def write(self, *events: Event) -> None:
        """Append the count of calls, and then these events.

        The file is opened each time, since a program may close what it did not open.
        """
        calls, self.calls = self.calls, 0
        if calls:
            events = (CallsCounted(calls), *events)
        lines = "".join(f"{wire.dumps(event)}\n" for event in events)
        # A detached child outlives the folder, and must not suffer for it.
        with suppress(OSError), open(os.path.join(self.folder, JOURNAL), "ab", buffering=0) as file:
            file.write(lines.encode())

    def write_counts(self) -> None:
        """Append all that has been counted, as when the process ends."""
        self.write(*(event for counter in self.counters for event in counter()))

    def fault(self) -> None:
        """Note the exception that is being handled as our own. The program must neither see it nor suffer for it."""
        if not self.faulted:
            self.faulted = True
            self.write(RecorderFault(clip(traceback.format_exc())))

    @contextmanager
    def own_work(self) -> Iterator[None]:
        """Note any exception in the block as a fault."""
        try:
            yield
        except Exception:
            self.fault()
