"""The two workers that a check can have: a fork of the caller, or a new start of the caller's interpreter."""

import ctypes
import faulthandler
import fcntl
import os
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from tensorcase.commands.check.callers_framework import CallersFramework, kernel_cache_variables
from tensorcase.errors import Broken
from tensorcase.model.messages import CheckHealth
from tensorcase.runtime.confinement import inheritance
from tensorcase.runtime.connection import Worker
from tensorcase.runtime.environments.environment import ONE_THREAD, Environment
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.session import Session
from tensorcase.runtime.worker import pipes, reaper, server

HEALTH_SECONDS = 30


class Unfit(Broken):
    """A fork of this process cannot be trusted, as after torch's backward pass has started a GPU's threads."""


class CallersSession(Session):
    """A session whose worker has the caller's interpreter, variables and framework."""

    def __init__(self, framework: CallersFramework, *, forked: bool, confined: bool) -> None:
        target = Target(framework.name, framework.name, interpreter=sys.executable)
        super().__init__(target, "cpu", lambda line: None, confined=confined)
        self._framework, self.forked = framework, forked

    def start(self) -> Worker:
        if self._worker is None:
            given = [os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
            kernels = cache_folder("kernels")  # the caller's own are not ours to write to
            variables = {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(given)}
            variables |= dict.fromkeys(kernel_cache_variables(), str(kernels))
            environment = Environment(
                self._framework.name, None, Path(sys.executable), variables, own_folders=[kernels]
            )
            if self.forked:
                worker: Worker = _Fork(environment, self._framework, confined=self._confined)
            else:
                worker = Worker(environment, "cpu", lambda seconds: None, confined=self._confined)
            self._worker = self._stack.enter_context(closing(worker))
            seconds = HEALTH_SECONDS + self._framework.adapter.emitter_class.least_seconds
            health = worker.health(CheckHealth(), timeout=seconds)
            if health.error:
                raise (Unfit if self.forked else Broken)(f"the health check failed: {health.error.strip()[-2000:]}")
            if found := health.installation:
                self.facts = replace(self.facts, version=found.version, from_source=found.from_source)
        return self._worker


class _Fork(Worker):
    """A worker that is a fork of the caller. It has all that the caller has, and needs no import."""

    def __init__(self, environment: Environment, framework: CallersFramework, *, confined: bool) -> None:
        self._framework = framework
        self._kept: list[object] = []  # what `after_fork` makes, which lasts only while it is alive
        super().__init__(environment, "cpu", lambda seconds: None, confined=confined)
        self._memory += int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def _process(
        self, environment: Environment, device: str, folder: Path, pipes: tuple[int, int]
    ) -> AbstractContextManager[object]:
        return self._forked(environment, folder, pipes)

    @contextmanager
    def _forked(self, environment: Environment, folder: Path, ends: tuple[int, int]) -> Iterator[None]:
        self._framework.adapter.import_for_sweep()  # here, so that the next check has it too
        pipes.flush()
        with warnings.catch_warnings():  # of forking beside threads, which is what the health check is for
            warnings.simplefilter("ignore")
            pid = os.fork()
        if pid == 0:
            self._serve(environment, folder, ends)
        try:
            yield
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # a caller may reap its children itself
                while not os.waitpid(pid, os.WNOHANG)[0]:
                    os.kill(pid, signal.SIGTERM)  # again, since Python misses one that comes just before it blocks
                    time.sleep(0.005)

    def _serve(self, environment: Environment, folder: Path, ends: tuple[int, int]) -> NoReturn:
        """Be the worker, in the child. This must never return into the caller's code."""
        try:
            signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # Jittor ends a process whose child is killed
            os.setsid()
            reaper.end_with_parent(signal.SIGTERM)
            self._leave_the_caller()
            inheritance.detach(keep=(1, 2, *ends), writable=self._framework.adapter.cache_folders())
            os.chdir(folder)
            os.environ.update(environment.variables, TMPDIR=str(folder))
            tempfile.tempdir = None
            moved = (fcntl.fcntl(each, fcntl.F_DUPFD, pipes.FIRST_PRIVATE_FD + 10) for each in ends)
            requests, replies = map(str, moved)
            server.main(requests, replies, environment.framework, "cpu", self._prepare_all)
        except BaseException:
            traceback.print_exc()
            pipes.flush()
        finally:
            os._exit(0)

    def _prepare_all(self) -> None:
        _one_thread()
        self._prepare()
        os.register_at_fork(after_in_child=self._prepare)

    def _prepare(self) -> None:
        """Undo what a fork inherits from a process that has been computing.

        Each child does so too, or torch's autograd threads race to replace the pool that a fork spoils, and abort.
        """
        self._kept.append(self._framework.evaluate(self._framework.support.after_fork))

    def _leave_the_caller(self) -> None:
        """Let go of the caller's streams, which pytest and notebooks replace, and of its debugger or coverage."""
        os.close(self._requests)
        os.close(self._replies)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for descriptor in 1, 2:
            os.dup2(self._log.fileno(), descriptor)
        self._streams = sys.stdout, sys.stderr  # kept, since a stream that is dropped closes its descriptor
        sys.stdout = sys.stderr = open(1, "w", errors="replace", closefd=False)  # noqa: SIM115
        faulthandler.disable()
        signal.set_wakeup_fd(-1)
        sys.settrace(None)
        sys.setprofile(None)


def _one_thread() -> None:
    """Limit OpenMP to one thread. It would wait for ever for its others, which a fork does not have."""
    maps = Path("/proc/self/maps").read_text(errors="replace")
    for library in set(re.findall(r"/.*/lib[gi]?omp[^/\s]*\.so[.\d]*$", maps, re.MULTILINE)):
        with suppress(OSError, AttributeError):
            ctypes.CDLL(library).omp_set_num_threads(1)
