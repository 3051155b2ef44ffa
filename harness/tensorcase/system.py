"""The check for Linux. Workers need it, since they fork and are watched through /proc. All else works anywhere."""

import sys

from tensorcase.errors import UsageError


def require_linux(what: str) -> None:
    if sys.platform != "linux":
        raise UsageError(f"{what} needs Linux. On Windows use WSL, and on macOS a Linux container.")
