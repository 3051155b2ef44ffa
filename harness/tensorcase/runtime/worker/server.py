"""Import the framework once, then answer each request from a child."""

from __future__ import annotations

import gc
import json
import os
import signal
import traceback
from typing import Callable

from ... import frameworks
from .. import confinement
from . import channel, reaper
from .main import import_own

JOBS = {
    "health": ".health",
    "case": ".cases",
    "load": "...engine.operator_file",
    "example": "...engine.example",
    "mode": "...engine.mode_setup",
    "surface": "...engine.surface",
    "checks": "...engine.batches",
    "script": "...engine.script",
    "copy": "...recorder.copier.operator_file",
}
PULSE_SECONDS = 1


def main(
    requests_fd: str, replies_fd: str, framework: str, device: str, prepare: Callable[[], None] = lambda: None
) -> None:
    """`prepare` is called once the worker is confined, since it may start a thread."""
    requests, replies = int(requests_fd), int(replies_fd)
    for descriptor in requests, replies:
        os.set_inheritable(descriptor, False)
    adapter, lines = frameworks.create(framework, device), os.fdopen(requests)
    try:
        confined = _confine(adapter, **json.loads(lines.readline()))
        prepare()
        adapter.configure()
        if adapter.forkable:
            adapter.load()
    except BaseException:
        channel.send(replies, {"error": traceback.format_exc()})
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Jittor's handler ends the parent when any child dies
    reaper.adopt_orphans()
    gc.freeze()  # a child's collector would otherwise touch, and so copy, every object of the framework
    signal.signal(signal.SIGTERM, _end)
    signal.signal(signal.SIGALRM, lambda *_: os.write(replies, b" "))  # a pulse, which JSON reads as white space
    channel.send(replies, {"confinement": confined})
    for line in lines:
        signal.setitimer(signal.ITIMER_REAL, PULSE_SECONDS, PULSE_SECONDS)
        request = json.loads(line)
        job = import_own(__package__, JOBS[request["job"]])  # late: a case must not pay for a sweep
        reply = job.run(adapter, request)
        signal.setitimer(signal.ITIMER_REAL, 0)
        channel.send(replies, reply)


def _confine(adapter: frameworks.Adapter, confined: bool, writable: list[str]) -> str | None:
    """Before the import, which may start threads that would stay free. The working folder is the worker's own."""
    return confinement.confine(os.getcwd(), [*writable, *adapter.cache_folders()]) if confined else None


def _end(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    reaper.kill_children()
    os._exit(128 + number)
