"""System calls for which Python has no function."""

from __future__ import annotations

import ctypes
import os
import struct
from typing import Any

PR_SET_NO_NEW_PRIVS = 38
CAPABILITIES_VERSION = 0x20080522
O_PATH = 0o10000000  # which some builds of Python lack


def call(name: str, *arguments: Any) -> int:
    """Call a function of the C library, and raise OSError if it fails. A string is passed as a path is."""
    function = getattr(ctypes.CDLL(None, use_errno=True), name)
    function.restype = ctypes.c_long if name in ("syscall", "mmap", "mremap") else ctypes.c_int
    result: int = function(*map(_converted, arguments))
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def _converted(argument: Any) -> Any:
    if isinstance(argument, str):
        return os.fsencode(argument)
    return ctypes.c_long(argument) if isinstance(argument, int) else argument


def give_up_new_privileges() -> None:
    """Promise to gain no privileges, which the kernel asks of a process before it may restrict itself."""
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def give_up_capabilities() -> None:
    """Become an ordinary process, even as root."""
    call("capset", struct.pack("Ii", CAPABILITIES_VERSION, 0), bytes(24))
