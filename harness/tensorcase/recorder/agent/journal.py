"""The file of JSON lines that each process of a program appends to, and the controller reads meanwhile."""

from __future__ import annotations

import os
import traceback
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from ...model import wire
from ...runtime.worker.exceptions import clip
from .request import JOURNAL


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.calls = 0  # since the last line
        self.faulted = False
        os.register_at_fork(after_in_child=self._forked)

    def _forked(self) -> None:
        self.calls = 0

    def write(self, event: str, **fields: Any) -> None:
        """The file is opened each time, since a program may close what it did not open."""
        calls, self.calls = self.calls, 0
        line = wire.dumps({"event": event, "calls": calls, **fields}).encode() + b"\n"
        # A detached child outlives the folder, and must not suffer for it.
        with suppress(OSError), open(os.path.join(self.folder, JOURNAL), "ab", buffering=0) as file:
            file.write(line)

    def fault(self) -> None:
        """Note the exception that is being handled as our own. The program must neither see it nor suffer for it."""
        if not self.faulted:
            self.faulted = True
            self.write("fault", text=clip(traceback.format_exc()))

    @contextmanager
    def own_work(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.fault()
