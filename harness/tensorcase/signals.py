"""Ctrl-C, SIGTERM and SIGHUP stop the controller in one orderly way: by one KeyboardInterrupt."""

import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

STOP_NAMES = "SIGINT", "SIGTERM", "SIGHUP"
STOPS = tuple(number for number in signal.Signals if number.name in STOP_NAMES)  # Windows has no SIGHUP
CLEARING_UP_SECONDS = 10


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


def orderly_stop() -> AbstractContextManager[None]:
    """Turn the first stop signal into a KeyboardInterrupt, and ignore its repeats for a while.

    A repeat must not cut the clearing up short: `timeout` sends its signal twice, and people press twice.
    """
    deaf_until = 0.0

    def stop(number: int, frame: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + CLEARING_UP_SECONDS
            raise KeyboardInterrupt

    return handled(STOP_NAMES, stop)


def undisturbed() -> AbstractContextManager[None]:
    """Ignore the stop signals. It is for a command's last writes, which are quick, and after which it ends anyway."""
    return handled(STOP_NAMES, lambda number, frame: None)
