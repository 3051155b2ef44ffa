"""Run a task in a process of its own, within limits, and collect what it reported and printed and how it ended."""

from __future__ import annotations

import importlib
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Callable, Generic, Iterator, NamedTuple, TypeVar

from ... import frameworks
from ...model import wire
from ...model.messages import Error, Limits
from ...model.source_files import ENTRY
from . import reaper
from .main import PACKAGE
from .pipes import Pipes, Report, Reporter, flush
from .step_limit import StepLimit
from .stopwatch import Stopwatch

EXIT_GRACE = 5.0  # k2 1.14 can hang at interpreter exit
WEIGHING_SECONDS = 0.1
TIMING_SECONDS = 0.05

Request = TypeVar("Request")
Task = Callable[[frameworks.Adapter, Request, Limits, Reporter[Report]], None]


@dataclass
class Ending(Generic[Report]):
    """What a child reported and printed, and how it ended."""

    reports: list[Report]
    early_output: str
    late_output: str
    code: int | None  # the exit status or minus the signal; None if it ran out of time
    exceeded: float | None = None  # the memory limit, if it was killed for that

    def describe(self, timeout: float) -> str:
        """Say how it ended."""
        if self.code is None:
            return f"still running after {timeout:g} s"
        if self.exceeded:
            return f"killed by SIGKILL for using over {self.exceeded / 1e9:.3g} GB of memory (TENSORCASE_MEMORY_GB)"
        return describe_exit(self.code)

    def error(self, wording: str, limits: Limits) -> Error:
        """Return the reply for a child that should have reported more. `wording` has a `{}` for how it ended."""
        return Error(f"{wording.format(self.describe(limits.timeout))}\n{self.early_output}")


def describe_exit(code: int) -> str:
    """Put an exit status, or minus a signal, into words."""
    if code < 0:
        names = {int(number): number.name for number in signal.Signals}
        return f"killed by {names.get(-code, f'signal {-code}')}"
    return f"exited with status {code}"


class _TooLarge(Exception):
    """A process has exceeded the memory limit."""


class _Child(NamedTuple):
    """A running child, as the worker holds it."""

    pid: int
    pipes: Pipes
    spare: set[int]  # the worker's other children: Jittor keeps a pool of compiler processes

    def end(self) -> None:
        reaper.kill_descendants(self.pid, spare=self.spare)
        self.pipes.close()


_waiting: list[_Child] = []  # the last child, if it has asked for another request


def run(
    task: Task[Request, Report],
    adapter: frameworks.Adapter,
    request: Request,
    limits: Limits,
    *,
    fresh: bool = False,
    resume: bool = False,
    step: StepLimit | None = None,
) -> Ending[Report]:
    """Run a task in a fork; with `fresh`, in a new interpreter, in which the framework is not yet imported.

    With `resume`, the last child takes the request instead, if it is waiting for one. It is killed when it exceeds
    the `limits` or the `step`, neither of which counts the time that it waits for a core.
    """
    if step:
        step.pause()  # the last child may have left it running
    if _waiting and not resume:
        _waiting.pop().end()
    if _waiting:
        child = _waiting.pop()
        child.pipes.hand_over(_filed(request, limits))
    else:
        child = _fork(task, adapter, request, limits, fresh)
    pipes = child.pipes
    exceeded = None
    try:
        code = _wait(child.pid, pipes, limits.timeout, limits.memory, step)
    except _TooLarge:
        code, exceeded = -signal.SIGKILL, limits.memory
    if code == 0 and pipes.waiting:
        _waiting.append(child)
    else:
        child.end()
    return Ending(pipes.reports(), pipes.early.text(), pipes.late.text(), code, exceeded)


def requests(first: Request, limits: Limits, reporter: Reporter[Report]) -> Iterator[tuple[Request, Limits]]:
    """Yield each request of a task that can be resumed. The worker kills its child when it has no more use for it."""
    yield first, limits
    for path in iter(reporter.wait, ""):
        request, limits = _unfiled(path)
        _enter(limits.scratch)
        yield request, limits


def _fork(
    task: Task[Request, Report], adapter: frameworks.Adapter, request: Request, limits: Limits, fresh: bool
) -> _Child:
    pipes, spare = Pipes(), reaper.children()
    flush()
    pid = os.fork()
    if pid == 0:
        try:
            pipes.take_childs_ends()
            _isolate(limits.scratch)
            if fresh or not adapter.forkable:
                _start_interpreter(task, adapter, _filed(request, limits))
            task(adapter, request, limits, Reporter())
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            flush()
        finally:
            os._exit(1)
    pipes.take_parents_ends()
    return _Child(pid, pipes, spare)


def _isolate(scratch: str) -> None:
    """Give a new child its own session, signals and working folder."""
    os.setsid()
    for number in signal.SIGALRM, signal.SIGTERM:  # the worker's handlers are not for its child
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")  # if the machine runs out first, the kernel takes this process and no other
    _enter(scratch)


def _enter(scratch: str) -> None:
    os.chdir(scratch)
    os.environ["TMPDIR"] = scratch
    tempfile.tempdir = None


def _start_interpreter(task: Task[Request, Report], adapter: frameworks.Adapter, request_file: str) -> None:
    module = task.__module__.partition(".")[2]  # without our package, which has another name there
    arguments = [module, task.__name__, adapter.name, adapter.device, request_file]
    os.execv(sys.executable, [sys.executable, ENTRY, "runtime.worker.child", *arguments])


def _filed(request: object, limits: Limits) -> str:
    """Write a request to a file, and return its path. A batch is too long for an argument or an unread pipe."""
    with tempfile.NamedTemporaryFile("w", dir=limits.scratch, delete=False) as file:
        file.write(wire.dumps([request, limits]))
    return file.name


def _unfiled(path: str) -> tuple[Any, Limits]:
    """Read a request from its file, and remove the file."""
    with open(path) as file:
        request, limits = wire.loads(file.read())
    os.remove(path)
    return request, limits


def main(module: str, task: str, framework: str, device: str, request_file: str) -> None:
    """Run a task, as the first thing that a fresh interpreter does."""
    request, limits = _unfiled(request_file)
    function = getattr(importlib.import_module(f"{PACKAGE}.{module}"), task)
    function(frameworks.create(framework, device), request, limits, Reporter())


def _wait(pid: int, pipes: Pipes, timeout: float, memory: float, step: StepLimit | None) -> int | None:
    """Drain the pipes until the child ends or waits. Returns its status, or None if it ran out of time.

    That the pipes close is no sign of either, since grandchildren inherit them.
    """
    watch = Stopwatch()
    weighed = watch.read_at
    while True:
        pipes.read(TIMING_SECONDS)
        if pipes.waiting:
            return 0
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return reaper.exit_code(status)
        if pipes.finished:
            timeout = min(timeout, watch.seconds + EXIT_GRACE)
        if time.monotonic() - weighed > WEIGHING_SECONDS:
            weighed = time.monotonic()
            if _largest(pid) > memory:
                raise _TooLarge
        if time.monotonic() - watch.read_at < TIMING_SECONDS:
            continue
        seconds = watch.read()
        if seconds >= timeout or (step and step.is_exceeded(seconds)):
            return None


def _largest(pid: int) -> int:
    """Return the most resident bytes of any one process in this tree. A limit on addresses would break CUDA."""
    sizes = [0]
    with suppress(OSError):  # it has just ended
        with open(f"/proc/{pid}/statm") as file:
            sizes.append(int(file.read().split()[1]) * resource.getpagesize())
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children") as file:
                sizes += [_largest(int(each)) for each in file.read().split()]
    return max(sizes)
