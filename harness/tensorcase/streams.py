"""Standard output and error whose reader may leave, as `head` does. The work goes on, so no result is lost."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

Progress = Callable[[str], None]  # takes one line of progress


@contextmanager
def _reader_may_leave(stream: TextIO | io.FileIO) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
            raise
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


class _Tolerant(io.FileIO):
    """A file that goes on taking writes after its reader has left."""

    def write(self, data: Any) -> int:
        with _reader_may_leave(self):
            return super().write(data)
        return len(data)


def tolerate_closed_pipes() -> None:
    """Replace standard output and error with streams that outlive their readers."""
    sys.stdout, sys.stderr = map(_tolerant, (sys.stdout, sys.stderr))


def _tolerant(stream: Any) -> io.TextIOWrapper:
    """Return the stream's replacement. A terminal keeps its own buffer, which Windows needs to show any script."""
    buffer = stream.buffer if stream.isatty() else io.BufferedWriter(_Tolerant(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, errors="backslashreplace", line_buffering=True)


class Detail(str):
    """A line of progress that a brief run leaves out."""


class Brief(str):
    """A line of progress that stands for several details, in a brief run only."""


def heartbeat_line(line: str, seconds: float, every: float) -> str:
    """Return a line that comes `every` so many seconds of a wait, marked so that a brief run shows one a minute."""
    return line if seconds % 60 < every else Detail(line)


def tell(line: str, *, verbose: bool = True) -> None:
    """Print a line of progress to standard error, if it is meant for a run of this verbosity."""
    if not isinstance(line, Brief if verbose else Detail):
        with _reader_may_leave(sys.stderr):
            print(f"{line}\n", end="", file=sys.stderr, flush=True)  # in one write, since builds share the stream
