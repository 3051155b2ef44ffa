"""Landlock, with which a process gives up writing outside some folders. It needs Linux 5.13, and no privileges."""

from __future__ import annotations

import glob
import os
import struct
from typing import Collection, Iterable

from . import libc

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # system calls
ASK_VERSION, PATH_BENEATH = 1, 1
WRITE_FILE, REMOVE_AND_MAKE, REFER, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
READ_FILE, READ_FOLDER = 1 << 2, 1 << 3
OWN_SOCKETS_AND_SIGNALS = 0b11
# These hold nobody's data. CUDA does not start unless it can name its threads in /proc.
DEVICES = ("/dev/null", "/dev/zero", "/dev/*random", "/dev/nvidia*", "/dev/dxg", "/dev/ptmx", "/proc")


def restrict(writable: Iterable[str], readable: Collection[str] = (), devices: Iterable[str] = DEVICES) -> bool:
    """Allow writes only below these folders, and reads only of `readable` if any are given.

    Returns False if the system has no Landlock.
    """
    try:
        version = libc.call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    except OSError:
        return False
    writes = WRITE_FILE | REMOVE_AND_MAKE | (REFER if version >= 2 else 0) | (TRUNCATE if version >= 3 else 0)
    reads = READ_FILE | READ_FOLDER if readable else 0
    attributes = struct.pack("QQQ", writes | reads, 0, OWN_SOCKETS_AND_SIGNALS if version >= 6 else 0)
    ruleset = libc.call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for folder in writable:
        _allow(ruleset, folder, writes)
    for pattern in devices:
        for path in glob.glob(pattern):
            _allow(ruleset, path, (writes | reads) & (WRITE_FILE | TRUNCATE | READ_FILE))
    for path in readable:
        _allow(ruleset, path, reads if os.path.isdir(path) else READ_FILE)
    libc.give_up_new_privileges()
    libc.call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    return True


def _allow(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, libc.O_PATH)
    libc.call("syscall", ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)
