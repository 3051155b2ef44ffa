"""Ctrl-C, SIGTERM and SIGHUP stop the controller in one orderly way: by one KeyboardInterrupt."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

STOP_NAMES = "SIGINT", "SIGTERM", "SIGHUP"
STOPS = tuple(number for number in signal.Signals if number.name in STOP_NAMES)  # Windows has no SIGHUP
CLEARING_UP_SECONDS = 10
RETRY_SECONDS = 0.1


@contextmanager
def handled(names: Collection[str], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Give these signals a handler, except for any that is being ignored, as under nohup."""
    is_main = threading.current_thread() is threading.main_thread()  # no other may set a handler
    named = [number for number in signal.Signals if is_main and number.name in names]
    heeded = [number for number in named if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def orderly_stop() -> Iterator[None]:
    """Turn the first stop signal into a KeyboardInterrupt, and ignore its repeats for a while.

    A repeat must not cut the clearing up short: `timeout` sends its signal twice, and people press twice.
    """
    deaf_until = 0.0

    def stop(number: int, frame: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + CLEARING_UP_SECONDS
            stack.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
            sys.unraisablehook = partial(stop_again, number, sys.unraisablehook)
            raise KeyboardInterrupt

    def stop_again(number: int, earlier_hook: Callable[[Any], object], dropped: Any) -> None:
        """Python drops an exception that is raised in a finaliser, or in a callback of the garbage collector's."""
        nonlocal deaf_until
        if dropped.exc_type is KeyboardInterrupt:
            deaf_until = 0.0
            threading.Timer(RETRY_SECONDS, os.kill, (os.getpid(), number)).start()
        else:
            earlier_hook(dropped)

    with ExitStack() as stack, handled(STOP_NAMES, stop):
        yield


def undisturbed() -> AbstractContextManager[None]:
    """Ignore the stop signals. It is for a command's last writes, which are quick, and after which it ends anyway."""
    return handled(STOP_NAMES, lambda number, frame: None)
