"""Child processes that cannot outlive the controller."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorcase.runtime.worker import reaper


@contextmanager
def guarded(
    command: Sequence[str | Path], *, pass_fds: Sequence[int] = (), **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command; it and all its descendants are killed when the block ends or this process dies."""
    watched, lifeline = os.pipe()
    try:
        guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", reaper.__file__, str(watched), *command],
            pass_fds=(watched, *pass_fds),
            start_new_session=True,  # Ctrl-C must not reach the guard before it has cleared up
            **{"stdin": subprocess.DEVNULL, **options},
        )
    except BaseException:
        os.close(lifeline)
        raise
    finally:
        os.close(watched)
    try:
        yield guard
    finally:
        os.close(lifeline)
        guard.send_signal(signal.SIGCONT)  # in case someone has stopped it
        guard.wait()
