"""One audit: it runs the program, and checks its calls meanwhile."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing

from tensorcase.commands.audit.auditor import Auditor
from tensorcase.model.events import CHILD, PROGRAM, THREAD, Uncaught
from tensorcase.recorder import user_program
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter, Recording, prepared
from tensorcase.recorder.user_program import POLL_SECONDS, RunningProgram
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.session import Session
from tensorcase.search.checker import Checker
from tensorcase.streams import Progress
from tensorcase.text import counted

PROGRESS_SECONDS = 10
NICENESS = 10  # of the workers. The program's threads wait for each other, so one that loses its core stalls them all
GRACE_SECONDS = 60  # beyond the budget, for the checks that are waiting


class AuditRun:
    """A program's run, with the workers that check its calls."""

    def __init__(self, targets: Mapping[str, Target], timeout: float, progress: Progress) -> None:
        self._targets, self._timeout, self._progress = targets, timeout, progress
        self._stack = ExitStack()
        self._checkers: dict[tuple[str, str], Checker] = {}
        self.auditor = Auditor(self._checker)
        self._ledger = self.auditor.ledger
        self.program: RunningProgram | None = None
        self.failures: list[str] = []  # of the program's, which its status may not show
        self._told_at, self._told = time.monotonic(), (-1, 0, 0)

    def _checker(self, framework: str, device: str) -> Checker | None:
        """Return the checker for a framework and a device, or None if no chosen environment has that framework."""
        able = [name for name in self._targets if framework in FRAMEWORKS[name].builds_on]
        chosen = framework if framework in self._targets else next(iter(able), None)
        if chosen and (chosen, device) not in self._checkers:
            session = Session(self._targets[chosen], device, self._progress, confined=True, niceness=NICENESS)
            self._stack.enter_context(closing(session))
            self._checkers[chosen, device] = Checker(session, None, self._timeout, {})
        return self._checkers[chosen, device] if chosen else None

    def perform(self, launch: Launch, budget: float | None) -> None:
        """Run the program and check its calls.

        Raises KeyboardInterrupt, once the program has ended, if tensorcase was asked to stop.
        """
        request = launch.request("audit")._replace(has_budget=bool(budget), timeout=self._timeout)
        with self._stack, prepared(self._interpreter(), request) as recording, recording.private_values():
            started = user_program.running(recording.command, recording.folder, self._progress, budget=budget)
            try:
                with started as self.program:
                    self._check_while_it_runs(self.program, recording)
                self._read(self.program, recording)
                cache.check_space()  # on a full disk, the journal has lost lines
                if self.program.interrupted:
                    raise KeyboardInterrupt
                self.auditor.finish()
                while self.auditor.waiting and _has_time(self.program):
                    self._work()
            finally:
                self.auditor.give_up()
                if self.program:
                    self._ledger.stopped = self.program.stopped_at is not None
                    self._ledger.unseen += self.program.unwatched

    def _interpreter(self) -> Interpreter:
        checker = self._checker(next(iter(self._targets)), "cpu")
        assert checker is not None
        return Interpreter.of(checker.session)

    def _check_while_it_runs(self, running: RunningProgram, recording: Recording) -> None:
        while running.status is None:
            self._read(running, recording)
            if self.auditor.waiting and _has_time(running):
                self._work()
            else:
                time.sleep(POLL_SECONDS)

    def _read(self, running: RunningProgram, recording: Recording) -> None:
        for event in recording.news():
            self.auditor.note(event)
            if isinstance(event, Uncaught) and not event.is_an_interrupt:
                is_stopping = running.interrupted or event.time > (running.stopped_at or math.inf)
                self._note_failure(event.kind, event.where, is_stopping=is_stopping)
        self._ledger.calls = recording.calls

    def _note_failure(self, kind: str, where: str, *, is_stopping: bool) -> None:
        if where == CHILD:  # its parent sees its status, and may have dealt with it
            self._ledger.note_unseen(f"the rest of a child process, which failed with {kind}")
        elif where == PROGRAM:
            if is_stopping:  # otherwise its status tells
                self.failures.append(f"{kind} as it stopped")
        elif where == THREAD or not is_stopping:  # a daemon may fail for the very reason of the stop
            self.failures.append(f"{kind} in {where}")

    def _work(self) -> None:
        """Check one batch, and show progress now and then."""
        self.auditor.work()
        checked, waiting, found = self._ledger.checked, self.auditor.waiting, len(self.auditor.affected)
        counts = checked, waiting, found
        if time.monotonic() - self._told_at > PROGRESS_SECONDS and counts != self._told:
            kinds, findings = counted(checked, "kind"), counted(found, "finding")
            self._progress(f"audit: {kinds} of call checked, {waiting} waiting, {findings}")
            self._told_at, self._told = time.monotonic(), counts


def _has_time(running: RunningProgram) -> bool:
    return time.monotonic() < (running.stopped_at or math.inf) + GRACE_SECONDS
