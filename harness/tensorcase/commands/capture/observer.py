"""Capture's runs of a program, and how each ended."""

import math
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tensorcase.commands.capture.standbys import Standby, Standbys
from tensorcase.errors import Broken
from tensorcase.model import wire
from tensorcase.model.events import (
    THREADS,
    Confined,
    ExitChosen,
    FrameworkImported,
    ProgramEnded,
    RecorderFault,
    Uncaught,
)
from tensorcase.model.recorded_call import FailedCall
from tensorcase.recorder import user_program
from tensorcase.recorder.agent.request import LAST_CALL, STACK, Watch
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter, Recording, prepared
from tensorcase.recorder.user_program import POLL_SECONDS, Stream
from tensorcase.runtime.environments import cache
from tensorcase.runtime.guard import guarded
from tensorcase.runtime.worker.stopwatch import Stopwatch
from tensorcase.streams import Progress
from tensorcase.text import counted

JOB = "capture"
PULSE_SECONDS = 5  # at first; a long run tells less often


@dataclass
class RunEnding:
    """How one run ended."""

    status: int = 0
    seconds: float = 0.0
    frameworks: set[str] = field(default_factory=set)  # those that it imported
    failures: list[Uncaught] = field(default_factory=list)
    orderly: bool = False  # its exit handlers ran, so it did not die
    chose: bool = False  # it called sys.exit, and not for an exception
    stalled: bool = False  # it was killed, for making no call for a long time
    last_call: FailedCall | None = None  # before it died
    stack: str = ""  # as faulthandler writes it, if it or a worker of its died of a signal
    unwatched: Sequence[str] = ()
    confinement: str | None = None

    @property
    def failed(self) -> bool:
        """Whether it failed, if only in a thread, which does not show in the status."""
        return bool(self.status) or any(each.where in THREADS for each in self.failures)

    @property
    def raised(self) -> Uncaught | None:
        """The exception that ended it; of several, the likeliest to give a case."""
        return max(self.failures, key=lambda each: (bool(each.call), each.may_be_an_operators), default=None)

    @property
    def call(self) -> FailedCall | None:
        """The call in which it failed, if that is known."""
        return self.raised.call if self.raised else self.last_call


def watch_after(first: RunEnding, framework: str) -> Watch:
    """Return what the second run looks out for: only what it takes to explain that ending."""
    failures = [each for each in first.failures if each.may_be_an_operators]
    crash = not failures or any(each.crash for each in failures)
    lines = [int(number) for number in re.findall(r'", line (\d+) in ', first.stack)]
    in_backward = not lines or bool(re.search(r" in (backward|grad)$", first.stack, re.MULTILINE))
    backward = (crash and in_backward) or any(each.backward for each in failures)
    return Watch(framework, backward, crash or any(each.optimizer for each in failures), crash, lines)


@dataclass(frozen=True)
class Observer:
    """The runner of programs in one interpreter, which returns how each run ended."""

    interpreter: Interpreter
    progress: Progress

    def plain(self, launch: Launch, stdin: Stream = None, standbys: Standbys | None = None) -> RunEnding:
        """Run it as `python` would. Raises KeyboardInterrupt if tensorcase was asked to stop meanwhile."""
        return self._for_real(launch, None, stdin, None, standbys)

    def watched(self, launch: Launch, watch: Watch, stdin: Stream) -> RunEnding:
        """Run it again, silently and with all its side effects."""
        return self._for_real(launch, watch, stdin, subprocess.DEVNULL, None)

    def _for_real(
        self, launch: Launch, watch: Watch | None, stdin: Stream, output: Stream, standbys: Standbys | None
    ) -> RunEnding:
        def poll() -> int | None:
            status = running.status
            if standbys and status is None:
                standbys.tend(running.pid, folder)
            return status

        with prepared(self.interpreter, launch.request(JOB)._replace(watch=watch)) as recording:
            follower = _Follower(recording, launch, self.progress if watch else None)
            words, folder = recording.command, recording.folder
            with user_program.running(words, folder, self.progress, stdin=stdin, output=output) as running:
                follower.follow(poll)
            if running.interrupted:
                raise KeyboardInterrupt
            follower.ending.unwatched = running.unwatched
            return follower.finished()

    def confined(self, launch: Launch, watch: Watch, stdin: Stream, patience: float) -> RunEnding:
        """Run it again, silently and unable to change anything. If the system cannot give that, it is not run."""
        return self._disposable(launch, watch, stdin, confined=True, patience=patience)

    def resumed(self, launch: Launch, watch: Watch, standby: Standby, patience: float) -> RunEnding | None:
        """Run its last part again, confined, from a standby. Returns None if that names no call."""
        with prepared(self.interpreter, launch.request(JOB)._replace(watch=watch, confined=True)) as recording:
            follower = _Follower(recording, launch, self.progress, patience)
            with closing(standby):
                standby.resume(recording.folder)
                follower.follow(lambda: 1 if follower.ending.call or follower.fault or standby.has_ended else None)
            ending = None if follower.fault else follower.finished()
        return ending if ending and ending.call and not ending.stalled else None

    def of_a_case(self, launch: Launch, watch: Watch, timeout: float) -> RunEnding:
        """Run one of our own cases, in an empty folder."""
        with cache.scratch() as empty:
            ending = self._disposable(launch, watch, subprocess.DEVNULL, confined=False, patience=timeout, cwd=empty)
        if ending.stalled:
            raise Broken(f"{launch} was still running after {timeout:g} s. Give it longer with --timeout.")
        return ending

    def _disposable(
        self,
        launch: Launch,
        watch: Watch,
        stdin: Stream,
        *,
        confined: bool,
        patience: float,
        cwd: Path | None = None,
    ) -> RunEnding:
        """Run it with nothing to save: it is killed once the call is known, or after `patience` seconds of none."""
        with prepared(self.interpreter, launch.request(JOB)._replace(watch=watch, confined=confined)) as recording:
            follower = _Follower(recording, launch, self.progress if confined else None, patience)
            silent = subprocess.DEVNULL
            with guarded(recording.command, stdin=stdin, stdout=silent, stderr=silent, cwd=cwd) as process:
                follower.follow(lambda: 1 if follower.ending.call or follower.fault else process.poll())
            return follower.finished()


class _Follower:
    """The reader of one run's journal, which makes an ending of it."""

    def __init__(
        self, recording: Recording, launch: Launch, progress: Progress | None, patience: float = math.inf
    ) -> None:
        self._recording, self._launch, self._progress, self._patience = recording, launch, progress, patience
        self.ending = RunEnding()
        self.fault = ""

    def follow(self, poll: Callable[[], int | None]) -> None:
        """Read until `poll` gives a status, or the run stalls."""
        started, next_pulse = time.monotonic(), float(PULSE_SECONDS)
        since_a_call = Stopwatch()
        while (status := poll()) is None and not self.ending.stalled:
            time.sleep(POLL_SECONDS / 4)
            before = self._recording.calls
            self._read()
            seconds, count = time.monotonic() - started, self._recording.calls
            if count != before:
                since_a_call.seconds = 0.0
            if math.isfinite(self._patience):
                self.ending.stalled = since_a_call.read() > self._patience
            if self._progress and seconds > next_pulse:
                next_pulse = seconds + min(max(PULSE_SECONDS, seconds / 4), 60)
                so_far = f"{counted(count, 'call')} watched" if count else "no call yet"
                self._progress(f"  {seconds:.0f} s: {so_far}")
        self.ending.status, self.ending.seconds = status or 0, time.monotonic() - started

    def finished(self) -> RunEnding:
        """Return the ending of a run that is over. Raises Broken if the recorder failed in it."""
        self._read()
        if self.fault:
            raise Broken(f"tensorcase itself failed, watching {self._launch}:\n{self.fault}")
        self.ending.stack = self._recording.text(STACK)
        if not self.ending.orderly:
            call = wire.loads(self._recording.text(LAST_CALL).partition("\n")[0] or "null")
            self.ending.last_call = FailedCall(call) if call else None
        return self.ending

    def _read(self) -> None:
        ending = self.ending
        for event in self._recording.news():
            match event:
                case Uncaught():
                    ending.failures.append(event)
                case FrameworkImported(framework):
                    ending.frameworks.add(framework)
                case ExitChosen():
                    ending.chose = True
                case ProgramEnded():
                    ending.orderly = True
                case Confined(kind):
                    ending.confinement = kind
                case RecorderFault(traceback):
                    self.fault = self.fault or traceback
