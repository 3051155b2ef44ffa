"""An audit's job in each process of the program: record each framework from the moment that it has been imported."""

from __future__ import annotations

import signal
import traceback
from typing import Callable

from ....model.events import Uncaught, Unseen
from ..process import AgentJob


class AuditJob(AgentJob):
    """The job that starts a recorder, with an audit's listener, for each framework that the program imports."""

    def start(self) -> None:
        self._endings: list[Callable[[], None]] = []

    def on_end(self) -> None:
        for ending in self._endings:
            ending()

    def on_import(self, framework: str) -> None:
        # Late, as most processes import no framework. The program may also want to set NumPy's threads first.
        from ....frameworks import hooks
        from ..recorder import Recorder
        from .listener import AuditListener

        if not hooks.can_record(framework):
            self.journal.write(Unseen(f"every call of {framework}, which cannot be recorded"))
            return
        recorder = Recorder(hooks.create(framework, hooks.Interception.UNOBTRUSIVE), self.journal)
        listener = AuditListener(recorder, self.process.request.timeout)
        self._endings.append(lambda: recorder.tell(listener.end))
        recorder.start(listener)

    def describe(self, error: Exception) -> Uncaught:
        return Uncaught(type(error).__name__, is_an_interrupt=_is_an_interrupt(error))


def _is_an_interrupt(error: Exception) -> bool:
    """Whether the program's own handler of SIGINT raised it in place of KeyboardInterrupt, as torchrun's does."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    handler = getattr(signal.getsignal(signal.SIGINT), "__code__", None)
    is_from_handler = bool(frames) and frames[-1].f_code is handler
    return is_from_handler and not isinstance(error, OSError)  # which would be a failure to save


JOB = AuditJob
