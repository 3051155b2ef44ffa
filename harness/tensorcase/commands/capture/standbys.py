"""The standbys of capture's first run: paused forks of the program, one of which can repeat its last part."""

import os
import re
import select
import signal
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from tensorcase.recorder import process_tree
from tensorcase.recorder.agent.request import IMPORTED, STANDBY, STANDBY_SIGNAL

LEAST_SECONDS = 5  # between two standbys
SHARE = 0.1  # of the run so far, after which the next is made
RETRY_SECONDS = 0.1  # at first, and twice as long each time, if the program was not at a safe moment
KEPT = 2  # the last may be so near to the failure that the operand at fault is older
SPARE_MEMORY = 4  # times the program's, that must be free


class Standby:
    """The controller's end of a standby, which lives until its pipe is closed."""

    def __init__(self, pipe: int, seconds: float) -> None:
        self._pipe = open(f"/proc/self/fd/{pipe}", "wb", buffering=0)  # noqa: SIM115
        self.seconds = seconds  # into the run, at which it was made

    def resume(self, folder: Path) -> None:
        """Have it go on, as the run whose request is in this folder."""
        with suppress(BrokenPipeError):
            self._pipe.write(os.fsencode(folder))

    @property
    def has_ended(self) -> bool:
        """Whether nothing reads the pipe any more."""
        poll = select.poll()
        poll.register(self._pipe, select.POLLERR)
        return bool(poll.poll(0))

    def close(self) -> None:
        self._pipe.close()


class Standbys:
    """The latest standbys of one run, and the asking for new ones."""

    def __init__(self) -> None:
        self._kept: deque[Standby] = deque()
        self._asking: int | None = None  # a pipe that the program has yet to take
        self._started = time.monotonic()
        self._due, self._pause = float(LEAST_SECONDS), RETRY_SECONDS

    @property
    def earliest(self) -> Standby | None:
        return self._kept[0] if self._kept else None

    def tend(self, program: int, folder: Path) -> None:
        """Take the standby that was asked for, or ask for one if it is due. `folder` is the run's."""
        seconds, path = time.monotonic() - self._started, folder / STANDBY
        if self._asking is not None and not path.exists():
            self._take(self._asking, seconds)
        if seconds < self._due or not (folder / IMPORTED).exists():
            return
        self._due, self._pause = seconds + self._pause, min(2 * self._pause, _interval(seconds))
        with suppress(OSError):  # it has just ended, or the cache's file system has no pipes
            if _can_fork(program):
                if self._asking is None:
                    os.mkfifo(path, 0o600)
                    self._asking = os.open(path, os.O_RDWR)
                os.kill(program, signal.Signals[STANDBY_SIGNAL])

    def _take(self, pipe: int, seconds: float) -> None:
        self._kept.append(Standby(pipe, seconds))
        os.close(pipe)
        self._asking, self._due, self._pause = None, seconds + _interval(seconds), RETRY_SECONDS
        if len(self._kept) > KEPT:
            self._kept.popleft().close()

    def close(self) -> None:
        while self._kept:
            self._kept.pop().close()
        if self._asking is not None:
            os.close(self._asking)
            self._asking = None


def _interval(seconds: float) -> float:
    return max(LEAST_SECONDS, SHARE * seconds)


def _can_fork(pid: int) -> bool:
    """Whether there is room for a fork, and it would have all that the process needs: no GPU, child or connection."""
    process = Path("/proc", str(pid))
    opened = [os.readlink(each) for each in (process / "fd").iterdir() if int(each.name) > 2]
    if process_tree.descendants(pid) or any(re.match("socket:|/dev/(nvidia|dxg|kfd)", each) for each in opened):
        return False
    return SPARE_MEMORY * _kilobytes(process / "status", "RssAnon") < _kilobytes(Path("/proc/meminfo"), "MemAvailable")


def _kilobytes(file: Path, name: str) -> int:
    found = re.search(rf"^{name}:\s*(\d+)", file.read_text(errors="replace"), re.MULTILINE)
    return int(found[1]) if found else 0
