"""An audit's job in each process of the program: watch each framework from the moment that it has been imported."""

from __future__ import annotations

import signal
import traceback
from typing import Any

from ..recorder import Recorder


def start(recorder: Recorder) -> None:
    def watch(framework: str) -> None:
        from .watcher import Watcher  # late: it imports NumPy, whose threads the program may want to set first

        Watcher(framework, recorder.journal).start()

    recorder.on_import, recorder.describe = watch, _describe


def _describe(error: Exception) -> dict[str, Any]:
    return {"kind": type(error).__name__, "is_an_interrupt": _is_an_interrupt(error)}


def _is_an_interrupt(error: Exception) -> bool:
    """Whether the program's own handler of SIGINT raised it in place of KeyboardInterrupt, as torchrun's does."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    handler = getattr(signal.getsignal(signal.SIGINT), "__code__", None)
    is_from_handler = bool(frames) and frames[-1].f_code is handler
    return is_from_handler and not isinstance(error, OSError)  # which would be a failure to save
