"""Build a run's later environments while its first are in use.

`python -m tensorcase.runtime.background_builds TARGETS LANE DEVICE verbose|brief` is one lane of that work.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict

import msgspec

from tensorcase import signals, streams
from tensorcase.errors import Broken, NotRun
from tensorcase.files import disk_usage
from tensorcase.runtime.environments import cache, targets
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.guard import guarded
from tensorcase.runtime.session import Session

LANES = 2
NICENESS = 10  # the environment that is needed next comes first
HEAD_START = 40  # the most seconds for which the first build is spared the other large downloads


@contextmanager
def building(order: Sequence[Target], device: str, *, verbose: bool) -> Iterator[None]:
    """Build the later targets of a run's `order` in the background, until the block ends.

    A build that fails here is tried again in its turn, which gives its cases the reason.
    """
    later = _that_fit(order)
    later.sort(key=lambda target: not FRAMEWORKS[target.framework].compiles)  # those take longest, so they start first
    listing = json.dumps([asdict(target) for target in (*order[:1], *later)])
    with ExitStack() as stack:
        if later:
            stack.callback(_clear_up, later)
        for lane in range(min(LANES, len(later))):
            command = [sys.executable, "-Pm", __name__, listing, str(lane), device, "verbose" if verbose else "brief"]
            stack.callback(_stop, stack.enter_context(guarded(command, stdout=subprocess.DEVNULL)))
        yield


def _that_fit(order: Sequence[Target]) -> list[Target]:
    """Return the unbuilt targets after the first, for as long as none of them would evict another."""
    unbuilt = [target for target in order if targets.needs_build(target)]
    if unbuilt in ([], order[:1]):
        return []
    used = sum(map(disk_usage, cache.entries())) if cache.cap() < math.inf else 0
    room = min(cache.cap() - used, shutil.disk_usage(cache_folder()).free)
    fitting = []
    for target in unbuilt:
        room -= targets.gigabytes(target) * 1e9
        if room > 0 and target != order[0]:
            fitting.append(target)
    return fitting


def _stop(lane: subprocess.Popen[bytes]) -> None:
    lane.terminate()  # so that it removes what it had half built
    with suppress(subprocess.TimeoutExpired):
        lane.wait(signals.CLEARING_UP_SECONDS)


def _clear_up(later: Sequence[Target]) -> None:
    """Remove what is half built. On a busy machine a lane, with its low priority, may not have had the time."""
    prefixes = tuple(f"{target.framework}-{target.version}" for target in later)
    for root in cache.entries():
        if root.name.startswith(prefixes) and not cache.marker(root):
            cache.remove(root)


def main(listing: str, lane: str, device: str, manner: str) -> None:
    """Build each target that no other lane has taken. The first in `listing` is the run's own to build."""
    os.nice(NICENESS)
    first, *later = msgspec.convert(json.loads(listing), list[Target])
    deadline = time.monotonic() + HEAD_START
    is_longest = FRAMEWORKS[later[int(lane)].framework].compiles  # the run would end by waiting for it
    while not is_longest and targets.needs_build(first) and time.monotonic() < deadline:
        time.sleep(0.5)
    for target in later[int(lane) :]:
        if not targets.needs_build(target) or targets.is_being_built(target):
            continue
        session = Session(target, device, lambda line: streams.tell(line, verbose=manner == "verbose"))
        with closing(session), suppress(Broken, NotRun):
            session.start()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), signals.orderly_stop():
        main(*sys.argv[1:])
