"""Import the framework once, then answer each request from a child."""

from __future__ import annotations

import gc
import os
import signal
import traceback
from typing import Callable

from ... import frameworks
from ...model import wire
from ...model.messages import Error, Start, Started
from .. import confinement
from . import channel, reaper
from .main import import_own

HEARTBEAT_SECONDS = 1


def main(
    requests_fd: str, replies_fd: str, framework: str, device: str, prepare: Callable[[], None] = lambda: None
) -> None:
    """Serve requests until their pipe closes. `prepare` may start a thread, so it is called after confinement."""
    requests, replies = int(requests_fd), int(replies_fd)
    for descriptor in requests, replies:
        os.set_inheritable(descriptor, False)
    adapter = frameworks.create(framework, device)
    lines = os.fdopen(requests)
    try:
        start = wire.loads(lines.readline())
        os.nice(start.niceness)
        confined = _confine(adapter, start)
        prepare()
        adapter.configure()
        if adapter.forkable:
            adapter.load()
    except BaseException:
        channel.send(replies, Error(traceback.format_exc()))
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Jittor's handler ends the parent when any child dies
    reaper.adopt_orphans()
    gc.freeze()  # a child's collector would otherwise touch, and so copy, every object of the framework
    signal.signal(signal.SIGTERM, _end)
    signal.signal(signal.SIGALRM, lambda *_: os.write(replies, b" "))  # a heartbeat, which JSON reads as white space
    channel.send(replies, Started(confined))
    for line in lines:
        signal.setitimer(signal.ITIMER_REAL, HEARTBEAT_SECONDS, HEARTBEAT_SECONDS)
        reply = _answer(adapter, line)
        signal.setitimer(signal.ITIMER_REAL, 0)
        channel.send(replies, reply)


def _answer(adapter: frameworks.Adapter, line: str) -> object:
    """Return the reply to one line: the name of a handler, then its request and limits.

    The handler is imported only now, since a case must not pay for a sweep. It brings its request's records with it.
    """
    name, _, message = line.partition(" ")
    handler = import_own(__package__.partition(".")[0], f".{name}")
    request, limits = wire.loads(message)
    return handler.run(adapter, request, limits)


def _confine(adapter: frameworks.Adapter, start: Start) -> str | None:
    """Confine the worker to its working folder, before an import can start threads that would stay free."""
    return confinement.confine(os.getcwd(), [*start.writable, *adapter.cache_folders()]) if start.confined else None


def _end(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    reaper.kill_children()
    os._exit(128 + number)
