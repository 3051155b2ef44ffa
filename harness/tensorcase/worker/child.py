"""Run a task in a process of its own and collect what it reported, what it printed and how it ended."""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import resource
import select
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Callable

from . import adapters, channel, reaper

OUTPUT_LIMIT = 64 * 1024
EXIT_GRACE = 5.0  # k2 1.14 can hang at interpreter exit
FIRST_PRIVATE_FD = 200


class Reporter:
    """The child's end: records go to the parent, and output is filed under the early or the late stream."""

    def __init__(self) -> None:
        self.pid = os.getpid()

    def send(self, record: dict[str, Any]) -> None:
        if os.getpid() == self.pid:  # a process that the case forked does not speak for it
            channel.send(FIRST_PRIVATE_FD, record)

    def finish(self, record: dict[str, Any]) -> None:
        flush()
        self.send({**record, "final": True})

    def start_late_output(self) -> None:
        flush()
        for descriptor in 1, 2:
            os.dup2(FIRST_PRIVATE_FD + 1, descriptor)


Task = Callable[[adapters.Adapter, "dict[str, Any]", Reporter], None]


class Excerpt:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.dropped = 0

    def extend(self, data: bytes) -> None:
        self.kept += data
        excess = max(0, len(self.kept) - OUTPUT_LIMIT)
        del self.kept[OUTPUT_LIMIT // 2 : OUTPUT_LIMIT // 2 + excess]
        self.dropped += excess

    def text(self) -> str:
        gap = b"\n[%d bytes left out]\n" % self.dropped if self.dropped else b""
        return (self.kept[: OUTPUT_LIMIT // 2] + gap + self.kept[OUTPUT_LIMIT // 2 :]).decode(errors="replace")


@dataclass
class Ending:
    records: list[dict[str, Any]]
    early_output: str
    late_output: str
    code: int | None  # the exit status or minus the signal; None if it had to be killed

    def describe(self, timeout: float) -> str:
        if self.code is None:
            return f"still running after {timeout:g} s"
        if self.code < 0:
            names = {int(number): number.name for number in signal.Signals}
            return f"killed by {names.get(-self.code, f'signal {-self.code}')}"
        return f"exited with status {self.code}"


def flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):  # the case may have closed or replaced it
            stream.flush()
    ctypes.CDLL(None).fflush(None)


def run(task: Task, adapter: adapters.Adapter, request: dict[str, Any]) -> Ending:
    """Fork; with `request["fresh"]`, start a new interpreter too, in which the framework is not yet imported."""
    pipes = [os.pipe() for _ in range(3)]
    helpers = reaper.children()  # Jittor keeps a pool of compiler processes
    flush()
    pid = os.fork()
    if pid == 0:
        try:
            _isolate(request["scratch"], *(writer for _, writer in pipes))
            if request.get("fresh") or not adapter.forkable:
                _start_interpreter(task, adapter, request)
            task(adapter, request, Reporter())
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            flush()
        finally:
            os._exit(1)
    for _, writer in pipes:
        os.close(writer)
    reports, early, late = bytearray(), Excerpt(), Excerpt()
    sinks = dict(zip((reader for reader, _ in pipes), (reports.extend, early.extend, late.extend)))
    code = _wait(pid, sinks, reports, request["timeout"])
    if code is None:
        os.kill(pid, signal.SIGKILL)
    reaper.kill_descendants(pid, spare=helpers)
    while sinks and _pump(sinks, 0):
        pass
    for reader, _ in pipes:
        os.close(reader)
    records = [json.loads(line) for line in reports.split(b"\n")[:-1]]
    return Ending(records, early.text(), late.text(), code)


def _isolate(scratch: str, reports: int, early: int, late: int) -> None:
    os.setsid()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(scratch)
    os.environ["TMPDIR"] = scratch
    tempfile.tempdir = None
    for old, new in (early, 1), (early, 2), (reports, FIRST_PRIVATE_FD), (late, FIRST_PRIVATE_FD + 1):
        os.dup2(old, new)


def _start_interpreter(task: Task, adapter: adapters.Adapter, request: dict[str, Any]) -> None:
    entry = os.path.join(os.path.dirname(__file__), "main.py")
    with tempfile.NamedTemporaryFile("w", delete=False) as file:  # a batch of checks is too long for an argument
        json.dump(request, file)
    arguments = [task.__module__, task.__name__, adapter.name, adapter.device, file.name]
    os.execv(sys.executable, [sys.executable, entry, "child", *arguments])


def main(module: str, task: str, framework: str, device: str, request_file: str) -> None:
    """Where a fresh interpreter starts."""
    with open(request_file) as file:
        request = json.load(file)
    os.remove(request_file)
    function = getattr(importlib.import_module(module), task)
    function(adapters.create(framework, device), request, Reporter())


def _pump(sinks: dict[int, Any], timeout: float) -> bool:
    ready = select.select(list(sinks), [], [], timeout)[0]
    for descriptor in ready:
        data = os.read(descriptor, 1 << 20)
        if data:
            sinks[descriptor](data)
        else:
            del sinks[descriptor]
    return bool(ready)


def _wait(pid: int, sinks: dict[int, Any], reports: bytearray, timeout: float) -> int | None:
    """Drain the pipes until the child ends. Their closing is no sign of that: grandchildren inherit them."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        _pump(sinks, 0.05 if sinks else 0.001)
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return reaper.exit_code(status)
        if reports.endswith(b'"final": true}\n'):
            deadline = min(deadline, time.monotonic() + EXIT_GRACE)
    return None
