"""Capture's two runs of a program, and how each ended."""

import math
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tensorcase.errors import Broken
from tensorcase.model import wire
from tensorcase.model.recorded_call import FailedCall
from tensorcase.recorder import user_program
from tensorcase.recorder.agent import recorder
from tensorcase.recorder.agent.request import COUNT, LAST_CALL, STACK, Watch
from tensorcase.recorder.journal_reader import Reader
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.user_program import POLL_SECONDS, Stream
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.cache import Progress
from tensorcase.runtime.guard import guarded
from tensorcase.runtime.worker.stopwatch import Stopwatch
from tensorcase.text import counted

JOB = "capture.script"
PULSE_SECONDS = 5  # at first; a long run tells less often


@dataclass(frozen=True)
class Raised:
    """An exception that ended the program, or one of its tests, threads or processes."""

    kind: str
    text: str
    traceback: str
    not_a_tensors: bool  # as a missing file is not
    deliberate: bool  # a `raise` or an `assert` outside the framework
    backward: bool  # it may have come from a backward pass
    optimizer: bool  # it came from an optimizer's own code
    crash: bool  # it may tell of a worker that died
    where: str  # one of the recorder's places
    time: float
    call: FailedCall | None  # the operator's that raised it, in a watched run
    test: str | None = None
    exited: bool = False  # the program caught it, and exited

    @property
    def may_be_an_operators(self) -> bool:
        return not (self.not_a_tensors or self.deliberate)


@dataclass
class Ending:
    status: int = 0
    seconds: float = 0.0
    frameworks: set[str] = field(default_factory=set)  # those that it imported
    failures: list[Raised] = field(default_factory=list)
    orderly: bool = False  # its exit handlers ran, so it did not die
    chose: bool = False  # it called sys.exit, and not for an exception
    stalled: bool = False  # it was killed, for making no call for a long time
    last_call: FailedCall | None = None  # before it died
    stack: str = ""  # as faulthandler writes it, if it or a worker of its died of a signal
    unwatched: Sequence[str] = ()
    confinement: str | None = None

    @property
    def failed(self) -> bool:
        """A thread's failure does not show in the status."""
        return bool(self.status) or any(each.where in recorder.THREADS for each in self.failures)

    @property
    def raised(self) -> Raised | None:
        """Of several, the likeliest to give a case."""
        return max(self.failures, key=lambda each: (bool(each.call), each.may_be_an_operators), default=None)

    @property
    def call(self) -> FailedCall | None:
        return self.raised.call if self.raised else self.last_call


def watch_after(first: Ending, framework: str) -> Watch:
    """Only what it takes to explain that ending."""
    failures = [each for each in first.failures if each.may_be_an_operators]
    crash = not failures or any(each.crash for each in failures)
    lines = [int(number) for number in re.findall(r'", line (\d+) in ', first.stack)]
    in_backward = not lines or bool(re.search(r" in (backward|grad)$", first.stack, re.MULTILINE))
    backward = (crash and in_backward) or any(each.backward for each in failures)
    return Watch(framework, backward, crash or any(each.optimizer for each in failures), crash, lines)


@dataclass(frozen=True)
class Observer:
    python: str
    own_home: bool  # HOME is left as the interpreter sets it
    progress: Progress

    def plain(self, launch: Launch, stdin: Stream = None) -> Ending:
        """Run it as `python` would. Raises KeyboardInterrupt if tensorcase was asked to stop meanwhile."""
        return self._for_real(launch, None, stdin, None)

    def watched(self, launch: Launch, watch: Watch, stdin: Stream) -> Ending:
        """Run it again, silently and with all its side effects."""
        return self._for_real(launch, watch, stdin, subprocess.DEVNULL)

    def _for_real(self, launch: Launch, watch: Watch | None, stdin: Stream, output: Stream) -> Ending:
        with cache.scratch() as folder:
            words = user_program.command(self.python, folder, launch.request(JOB, self.own_home)._replace(watch=watch))
            run = _Follower(folder, launch, self.progress if watch else None)
            with user_program.running(words, folder, self.progress, stdin=stdin, output=output) as running:
                run.follow(lambda: running.status)
            if running.interrupted:
                raise KeyboardInterrupt
            run.ending.unwatched = running.unwatched
            return run.finished()

    def confined(self, launch: Launch, watch: Watch, stdin: Stream, patience: float) -> Ending:
        """Run it again, silently and unable to change anything. If the system cannot give that, it is not run."""
        return self._disposable(launch, watch, stdin, confined=True, patience=patience)

    def of_a_case(self, launch: Launch, watch: Watch, timeout: float) -> Ending:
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
    ) -> Ending:
        """It has nothing to save, so it is killed once the call is known, or after `patience` seconds of none."""
        with cache.scratch() as folder:
            request = launch.request(JOB, self.own_home)._replace(watch=watch, confined=confined)
            words, silent = user_program.command(self.python, folder, request), subprocess.DEVNULL
            run = _Follower(folder, launch, self.progress if confined else None, patience)
            with guarded(words, stdin=stdin, stdout=silent, stderr=silent, cwd=cwd) as process:
                run.follow(lambda: 1 if run.ending.call or run.fault else process.poll())
            return run.finished()


class _Follower:
    """It reads the journal of one run, and makes an ending of it."""

    def __init__(self, folder: Path, launch: Launch, progress: Progress | None, patience: float = math.inf) -> None:
        self._folder, self._launch, self._progress, self._patience = folder, launch, progress, patience
        self._reader = Reader(folder)
        self.ending, self.fault = Ending(), ""

    def follow(self, poll: Callable[[], int | None]) -> None:
        """Until `poll` gives a status, or the run stalls."""
        started, next_pulse = time.monotonic(), float(PULSE_SECONDS)
        count, since_a_call = 0, Stopwatch()
        while (status := poll()) is None and not self.ending.stalled:
            time.sleep(POLL_SECONDS / 4)
            self._read()
            seconds, before, count = time.monotonic() - started, count, int(self._text(COUNT) or 0)
            if count != before:
                since_a_call.seconds = 0.0
            if math.isfinite(self._patience):
                self.ending.stalled = since_a_call.read() > self._patience
            if self._progress and seconds > next_pulse:
                next_pulse = seconds + min(max(PULSE_SECONDS, seconds / 4), 60)
                self._progress(f"  {seconds:.0f} s: {counted(count, 'call') + ' watched' if count else 'no call yet'}")
        self.ending.status, self.ending.seconds = status or 0, time.monotonic() - started

    def finished(self) -> Ending:
        self._read()
        if self.fault:
            raise Broken(f"tensorcase itself failed, watching {self._launch}:\n{self.fault}")
        self.ending.stack = self._text(STACK)
        if not self.ending.orderly:
            call = wire.loads(self._text(LAST_CALL).partition("\n")[0] or "null")
            self.ending.last_call = FailedCall(call) if call else None
        return self.ending

    def _read(self) -> None:
        ending = self.ending
        for event in self._reader.news():
            kind, _ = event.pop("event"), event.pop("calls")
            match kind:
                case "failure":
                    ending.failures.append(Raised(**event))
                case "imported":
                    ending.frameworks.add(event["framework"])
                case "chose":
                    ending.chose = True
                case "ended":
                    ending.orderly = True
                case "confinement":
                    ending.confinement = event["kind"]
                case "fault":
                    self.fault = self.fault or event["text"]

    def _text(self, name: str) -> str:
        path = self._folder / name
        return path.read_text(errors="replace") if path.exists() else ""
