"""Import the framework once, then answer each request from a child."""

from __future__ import annotations

import gc
import importlib
import json
import os
import signal
import traceback

from . import adapters, channel, reaper

JOBS = {"health": ".health", "case": ".cases", "checks": ".sweep.batches", "script": ".sweep.writing"}


def main(requests_fd: str, replies_fd: str, framework: str, device: str) -> None:
    requests, replies = int(requests_fd), int(replies_fd)
    for descriptor in requests, replies:
        os.set_inheritable(descriptor, False)
    adapter = adapters.create(framework, device)
    try:
        adapter.configure()
        if adapter.forkable:
            adapter.load()
    except BaseException:
        channel.send(replies, {"error": traceback.format_exc()})
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Jittor's handler ends the parent when any child dies
    reaper.adopt_orphans()
    gc.freeze()  # a child's collector would otherwise touch, and so copy, every object of the framework
    channel.send(replies, {})
    for line in os.fdopen(requests):
        request = json.loads(line)
        job = importlib.import_module(JOBS[request["job"]], __package__)  # late: a case must not pay for a sweep
        channel.send(replies, job.run(adapter, request))
