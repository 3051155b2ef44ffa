"""An audit's job in each process of the program: watch each framework from the moment that it has been imported."""

from __future__ import annotations

from ..capture.failures import chain
from ..watching.recorder import Recorder


def start(recorder: Recorder) -> None:
    journal = recorder.journal

    def watch(framework: str) -> None:
        from .watcher import Watcher  # late: it imports NumPy, whose threads the program may want to set first

        Watcher(framework, journal).start()

    def note(error: BaseException, where: str) -> None:
        if isinstance(error, Exception):
            while_stopping = any(isinstance(each, KeyboardInterrupt) for each in chain(error))
            journal.write("failure", kind=type(error).__name__, where=where, while_stopping=while_stopping)

    recorder.on_import, recorder.on_failure = watch, note
