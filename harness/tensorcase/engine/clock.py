"""A child's time limit on each stage of a call. It stands still during an import, and the worker enforces it."""

from __future__ import annotations

import importlib
import mmap
import os
import sys
import threading
import time
from typing import Any

from ..model.judgement import Judgement
from ..runtime.worker.step_limit import StepLimit

STAGES = ("start", "other", "forward", "backward", "import")


def stage_flag(scratch: str) -> mmap.mmap:
    """One byte that the child writes and the parent reads after its death."""
    with open(os.path.join(scratch, "stage"), "a+b") as file:
        file.truncate(1)
        return mmap.mmap(file.fileno(), 1)


def threads() -> int:
    """The number of threads in this process."""
    return len(os.listdir("/proc/self/task"))


class Clock:
    """The child's side of the time limit: it announces each stage, and times the imports."""

    def __init__(self, scratch: str) -> None:
        self.report_to(scratch)
        self.limit = 0.0
        self._importing = False
        self._seconds = 0.0
        self._modules: list[str] = []
        machinery: Any = importlib.import_module("importlib._bootstrap")  # every first import of a module goes here
        self._find_and_load, machinery._find_and_load = machinery._find_and_load, self._import

    def report_to(self, scratch: str) -> None:
        self._stage, self._step = stage_flag(scratch), StepLimit(scratch)

    def announce(self, stage: str) -> None:
        self._step.start(self.limit)
        self._stage[0] = STAGES.index(stage)

    def stop(self) -> None:
        self._step.pause()
        self._stage[0] = 0

    def with_imports(self, judgement: Judgement) -> Judgement:
        """The judgement, with the time of the imports since the last one, and the modules that started no thread."""
        if self._seconds > 0.01:
            judgement = judgement._replace(importing=self._seconds, imported=self._modules)
        self._seconds, self._modules = 0.0, []
        return judgement

    def _import(self, name: str, *arguments: Any) -> Any:
        if self._importing or name in sys.modules or threading.current_thread() is not threading.main_thread():
            return self._find_and_load(name, *arguments)
        limit = self._step.pause()
        stage, started, before = self._stage[0], time.monotonic(), threads()
        self._stage[0], self._importing = STAGES.index("import"), True
        try:
            module = self._find_and_load(name, *arguments)
            self._seconds += time.monotonic() - started
            if threads() == before:
                self._modules.append(name)
            return module
        finally:
            self._stage[0], self._importing = stage, False
            self._step.resume(limit)
