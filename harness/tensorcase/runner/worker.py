"""Start a worker, talk to it and stop it."""

import json
import os
import select
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tensorcase import worker
from tensorcase.envs import cache
from tensorcase.envs.environment import Environment
from tensorcase.errors import Broken
from tensorcase.process import guarded
from tensorcase.worker import channel

ENTRY = Path(worker.__file__).with_name("main.py")
START_SECONDS = 1200  # Jittor compiles itself at first import
REPLY_SLACK_SECONDS = 20
HEARTBEAT_SECONDS = 20


class WorkerLost(Broken):
    """The worker died or stopped answering."""


class Worker:
    """One environment's framework, imported once. Requests are answered in turn."""

    def __init__(self, environment: Environment, device: str, heartbeat: Callable[[float], None]) -> None:
        self._stack = ExitStack()
        try:
            self._start(environment, device)
            if error := self._receive(START_SECONDS, heartbeat).get("error"):
                raise Broken(f"cannot import {environment.framework}: {error.strip()[-2000:]}")
        except BaseException:
            self.close()
            raise

    def _start(self, environment: Environment, device: str) -> None:
        folder = self._stack.enter_context(cache.scratch())
        self._log = self._stack.enter_context((folder / "log").open("w+", errors="replace"))
        (their_requests, self._requests), (self._replies, their_replies) = os.pipe(), os.pipe()
        self._stack.callback(os.close, self._requests)
        self._stack.callback(os.close, self._replies)
        arguments = ["server", str(their_requests), str(their_replies), environment.framework, device]
        process = guarded(
            [environment.executable, ENTRY, *arguments],
            pass_fds=(their_requests, their_replies),
            env={**environment.variables, "TMPDIR": str(folder), "TENSORCASE_DEVICE": device},
            cwd=folder,
            stdout=self._log,
            stderr=self._log,
        )
        try:
            self._stack.enter_context(process)
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def ask(self, job: str, *, timeout: float, **request: Any) -> dict[str, Any]:
        """Run a job in a child of the worker, in an empty scratch folder."""
        with cache.scratch() as scratch:
            try:
                channel.send(self._requests, {"job": job, "timeout": timeout, "scratch": str(scratch), **request})
                return self._receive(timeout + REPLY_SLACK_SECONDS)
            except BaseException as error:
                self.close()  # before its scratch folder goes
                if isinstance(error, BrokenPipeError):
                    raise WorkerLost("the worker process died") from None
                raise

    def _receive(self, timeout: float, heartbeat: Callable[[float], None] = lambda seconds: None) -> dict[str, Any]:
        started = time.monotonic()
        line = bytearray()
        while not line.endswith(b"\n"):
            left = started + timeout - time.monotonic()
            if left <= 0:
                raise WorkerLost(f"the worker process did not answer in {timeout:g} s")
            if not select.select([self._replies], [], [], min(left, HEARTBEAT_SECONDS))[0]:
                heartbeat(time.monotonic() - started)
            elif data := os.read(self._replies, 1 << 20):
                line += data
            else:
                self._log.seek(0)
                raise WorkerLost(f"the worker process died\n{self._log.read()[-2000:]}".strip())
        reply: dict[str, Any] = json.loads(line)
        return reply

    def close(self) -> None:
        self._stack.close()
