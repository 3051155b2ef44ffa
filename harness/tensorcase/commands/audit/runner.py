"""One audit: it runs the program, and checks its calls meanwhile."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing

from tensorcase import frameworks
from tensorcase.commands.audit.auditor import Auditor
from tensorcase.recorder import user_program
from tensorcase.recorder.agent import recorder
from tensorcase.recorder.journal_reader import Reader
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.user_program import POLL_SECONDS, RunningProgram
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.cache import Progress
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.session import Session
from tensorcase.search.checker import Checker
from tensorcase.text import counted

PROGRESS_SECONDS = 10
GRACE_SECONDS = 60  # beyond the budget, for the checks that are waiting


class Run:
    def __init__(self, targets: Mapping[str, Target], timeout: float, progress: Progress) -> None:
        self._targets, self._timeout, self._progress = targets, timeout, progress
        self._stack = ExitStack()
        self._checkers: dict[tuple[str, str], Checker] = {}
        self.auditor = Auditor(self._checker)
        self.program: RunningProgram | None = None
        self.failures: list[str] = []  # of the program's, which its status may not show
        self._told_at, self._told = time.monotonic(), (-1, 0, 0)

    def _checker(self, framework: str, device: str) -> Checker | None:
        able = [name for name in self._targets if framework in FRAMEWORKS[name].builds_on]
        chosen = framework if framework in self._targets else next(iter(able), None)
        if chosen and (chosen, device) not in self._checkers:
            session = Session(self._targets[chosen], device, self._progress, confined=True)
            self._checkers[chosen, device] = Checker(
                self._stack.enter_context(closing(session)), None, self._timeout, {}
            )
        return self._checkers[chosen, device] if chosen else None

    def perform(self, launch: Launch, budget: float | None) -> None:
        """Raises KeyboardInterrupt, once the program has ended, if tensorcase was asked to stop."""
        with self._stack, cache.scratch() as folder:
            first = next(iter(self._targets.values()))
            request = launch.request("audit.program", frameworks.create(first.framework, "cpu").keeps_state_in_home)
            words = user_program.command(self._python(first), folder, request._replace(has_budget=bool(budget)))
            reader = Reader(folder)
            try:
                with user_program.running(words, folder, self._progress, budget=budget) as self.program:
                    self._check_while_it_runs(self.program, reader)
                self._read(self.program, reader)
                cache.check_space()  # on a full disk, the journal has lost lines
                if self.program.interrupted:
                    raise KeyboardInterrupt
                while self.auditor.waiting and _has_time(self.program):
                    self._work()
            finally:
                self.auditor.give_up()
                if self.program:
                    self.auditor.stopped = self.program.stopped_at is not None
                    self.auditor.unseen += self.program.unwatched

    def _python(self, target: Target) -> str:
        """A cached environment is held, and checked, from before the program starts."""
        if target.interpreter:
            return target.interpreter
        checker = self._checker(target.framework, "cpu")
        assert checker is not None
        checker.session.start()
        return str(checker.session.facts.executable)

    def _check_while_it_runs(self, running: RunningProgram, reader: Reader) -> None:
        while running.status is None:
            self._read(running, reader)
            if self.auditor.waiting and _has_time(running):
                self._work()
            else:
                time.sleep(POLL_SECONDS)

    def _read(self, running: RunningProgram, reader: Reader) -> None:
        for event in reader.news():
            self.auditor.note(event)
            if event["event"] == "failure" and not event["is_an_interrupt"]:
                is_stopping = running.interrupted or event["time"] > (running.stopped_at or math.inf)
                self._note_failure(event["kind"], event["where"], is_stopping=is_stopping)

    def _note_failure(self, kind: str, where: str, *, is_stopping: bool) -> None:
        if where == recorder.CHILD:  # its parent sees its status, and may have dealt with it
            self.auditor.note_unseen(f"the rest of a child process, which failed with {kind}")
        elif where == recorder.PROGRAM:
            if is_stopping:  # otherwise its status tells
                self.failures.append(f"{kind} as it stopped")
        elif where == recorder.THREAD or not is_stopping:  # a daemon may fail for the very reason of the stop
            self.failures.append(f"{kind} in {where}")

    def _work(self) -> None:
        self.auditor.work()
        counts = self.auditor.checked, self.auditor.waiting, len(self.auditor.affected)
        if time.monotonic() - self._told_at > PROGRESS_SECONDS and counts != self._told:
            kinds, found = counted(counts[0], "kind"), counted(counts[2], "finding")
            self._progress(f"audit: {kinds} of call checked, {counts[1]} waiting, {found}")
            self._told_at, self._told = time.monotonic(), counts


def _has_time(running: RunningProgram) -> bool:
    return time.monotonic() < (running.stopped_at or math.inf) + GRACE_SECONDS
