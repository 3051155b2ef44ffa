"""Start a worker, talk to it and stop it."""

import os
import select
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Protocol

from tensorcase.errors import Broken
from tensorcase.model import wire
from tensorcase.model.messages import CheckHealth, Error, Health, Limits, Reply, Start, Started, WorkerJob
from tensorcase.model.source_files import ENTRY
from tensorcase.runtime.environments import cache, limits
from tensorcase.runtime.environments.environment import Environment
from tensorcase.runtime.guard import guarded
from tensorcase.runtime.worker.stopwatch import Stopwatch

START_SECONDS = 1200  # Jittor compiles itself at first import
SILENCE_SECONDS = 20
HEARTBEAT_SECONDS = 20
POLL_SECONDS = 1.5  # longer than a busy worker's heartbeats are apart


class Request(Protocol[Reply]):
    """A record of model/ that asks a worker for a job."""

    @property
    def job(self) -> WorkerJob[Reply]: ...


class WorkerLost(Broken):
    """The worker died or stopped answering."""


class Worker:
    """One environment's framework, imported once. Requests are answered in turn."""

    def __init__(
        self,
        environment: Environment,
        device: str,
        heartbeat: Callable[[float], None],
        *,
        confined: bool = False,
        niceness: int = 0,
    ) -> None:
        """Start a worker. A `confined` one can change nothing outside its `folder`, if the system offers that."""
        self._stack, self._memory = ExitStack(), limits.memory()
        try:
            self._start(environment, device)
            self._send(wire.dumps(Start(confined, [str(each) for each in environment.own_folders], niceness)))
            greeting = self._receive(Started, START_SECONDS, heartbeat)
            if isinstance(greeting, Error):
                raise Broken(f"cannot import {environment.framework}: {greeting.text.strip()[-2000:]}")
        except BaseException:
            self.close()
            raise
        self.confinement = greeting.confinement

    def _start(self, environment: Environment, device: str) -> None:
        self.folder = folder = self._stack.enter_context(cache.scratch())
        self._log = self._stack.enter_context((folder / "log").open("w+", errors="replace"))
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        self._stack.callback(os.close, self._requests)
        self._stack.callback(os.close, self._replies)
        os.set_blocking(self._requests, False)
        try:
            self._stack.enter_context(self._process(environment, device, folder, (their_requests, their_replies)))
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def _process(
        self, environment: Environment, device: str, folder: Path, pipes: tuple[int, int]
    ) -> AbstractContextManager[object]:
        return guarded(
            [environment.executable, ENTRY, "runtime.worker.server", *map(str, pipes), environment.framework, device],
            pass_fds=pipes,
            env={**environment.variables, "TMPDIR": str(folder), "TENSORCASE_DEVICE": device},
            cwd=folder,
            stdout=self._log,
            stderr=self._log,
        )

    def ask(self, request: Request[Reply], *, timeout: float) -> Reply | Error:
        """Run a job in a child of the worker, in an empty scratch folder."""
        cache.check_space()
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as scratch:
            try:
                self._send(f"{request.job.handler} {wire.dumps([request, Limits(scratch, timeout, self._memory)])}")
                reply = self._receive(request.job.reply, SILENCE_SECONDS)
            except BaseException:
                self.close()  # before its scratch folder goes
                raise
            cache.check_space()
            return reply

    def health(self, request: CheckHealth, *, timeout: float) -> Health:
        """Run the health check."""
        reply = self.ask(request, timeout=timeout)
        return Health(reply.text) if isinstance(reply, Error) else reply

    def _send(self, line: str) -> None:
        """Send a line without blocking: a batch outgrows the pipe, and the worker may have stopped reading."""
        data = memoryview(line.encode() + b"\n")
        while data:
            _wait_for([], [self._requests], SILENCE_SECONDS)
            try:
                data = data[os.write(self._requests, data) :]
            except BrokenPipeError:
                raise self._death() from None

    def _death(self) -> WorkerLost:
        self._log.seek(0)
        return WorkerLost(f"the worker process died\n{self._log.read()[-2000:]}".strip())

    def _receive(
        self, kind: type[Reply], silence: float, heartbeat: Callable[[float], None] = lambda seconds: None
    ) -> Reply | Error:
        """Wait for a reply. The worker times its own children, and sends a heartbeat each second that it is busy."""
        line = bytearray()
        while not line.endswith(b"\n"):
            _wait_for([self._replies], [], silence, heartbeat)
            data = os.read(self._replies, 1 << 20)
            if not data:
                raise self._death()
            line += data
        reply = wire.loads(line)
        if not isinstance(reply, (kind, Error)):
            raise WorkerLost(f"the worker process sent {type(reply).__name__} in place of {kind.__name__}")
        return reply

    def close(self) -> None:
        self._stack.close()


def _wait_for(
    readable: list[int], writable: list[int], silence: float, heartbeat: Callable[[float], None] = lambda seconds: None
) -> None:
    """Wait until a pipe is ready. Raises WorkerLost after `silence` seconds, less any wait for a core."""
    started = time.monotonic()
    next_heartbeat = HEARTBEAT_SECONDS
    watch = None
    while not any(select.select(readable, writable, [], POLL_SECONDS)):
        watch = watch or Stopwatch()  # only now, since nearly every wait is shorter
        if POLL_SECONDS + watch.read() >= silence:
            raise WorkerLost(f"the worker process did not answer in {silence:g} s")
        if (waited := time.monotonic() - started) >= next_heartbeat:
            next_heartbeat += HEARTBEAT_SECONDS
            heartbeat(waited)
