"""A filter of the system calls that could change something of the user's, and that Landlock does not cover."""

from __future__ import annotations

import ctypes
import errno
import os
import platform
import socket
import struct
from typing import NamedTuple, Sequence

from . import libc

PR_SET_SECCOMP, FILTER_MODE = 22, 2
LOAD, AND, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06  # the instructions of a filter
X32 = 0x40000000  # from here on, numbers stand for the same calls again
ALLOW, ERROR = 0x7FFF0000, 0x00050000
NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT = 0, 4, 16  # in the record that a filter reads
X86_64 = 0xC000003E
SKIPPED = 0  # as an error: the call does nothing, and seems to have worked


class SyscallRule(NamedTuple):
    """A system call that is answered with an error: always, or if the masked bits of one argument have a value."""

    call: int  # its number on x86-64
    error: int
    argument: int = 0
    mask: int = 0
    value: int = 0


OPEN, OPENAT, OPENAT2 = 2, 257, 437
SOCKET, CONNECT = 41, 42
TRUNCATE, UTIMENSAT, IO_URING = 76, 280, 425
MODES_AND_OWNERS = (90, 91, 268, 452, 92, 93, 94, 260)  # the families of chmod and chown
TIMES = (132, 235, 261, UTIMENSAT)
ATTRIBUTES = (188, 189, 190, 197, 198, 199, 463, 466)  # the families of setxattr and removexattr
SYSTEM_V = (29, 30, 31, 64, 65, 66, 68, 69, 70, 71, 220, 240, 241)  # shared memory, semaphores and message queues
NETWORKS = (socket.AF_INET, socket.AF_INET6, socket.AF_PACKET)
WHOLE = 0xFFFFFFFF
RULES = (
    *(SyscallRule(SOCKET, errno.EACCES, 0, WHOLE, family) for family in NETWORKS),
    *(SyscallRule(call, errno.EACCES) for call in (CONNECT, *SYSTEM_V)),
    # Before Linux 6.2, Landlock lets a file be emptied without being opened for writing.
    SyscallRule(TRUNCATE, errno.EACCES),
    SyscallRule(OPEN, errno.EACCES, 1, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC),
    SyscallRule(OPENAT, errno.EACCES, 2, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC),
    *(SyscallRule(call, errno.ENOSYS) for call in (OPENAT2, IO_URING)),  # a filter cannot read their arguments
    # A filter sees no path, and copying a file in one's own folder ends with these, so they must not fail.
    # But Path.touch creates a file only if setting its time to the present has failed.
    SyscallRule(UTIMENSAT, errno.EACCES, 2, WHOLE, 0),
    *(SyscallRule(call, SKIPPED) for call in (*MODES_AND_OWNERS, *TIMES, *ATTRIBUTES)),
)
UNSHARE, SETNS, KEYS = 272, 308, (248, 249, 250)  # namespaces of its own, and the kernel's store of the user's keys
SOCKET_PAIR, SOCKET_KIND, VSOCK = 53, 0xF, 40
FOR_A_STRANGER = (
    *RULES,
    *(SyscallRule(call, errno.EPERM) for call in (UNSHARE, SETNS, *KEYS)),
    SyscallRule(SOCKET, errno.EACCES, 0, WHOLE, VSOCK),
    # A datagram is sent without connecting.
    *(SyscallRule(call, errno.EACCES, 1, SOCKET_KIND, socket.SOCK_DGRAM) for call in (SOCKET, SOCKET_PAIR)),
    *(SyscallRule(call, errno.EACCES, at, os.O_ACCMODE, os.O_ACCMODE) for call, at in ((OPEN, 1), (OPENAT, 2))),
)


def restrict(rules: Sequence[SyscallRule] = RULES) -> bool:
    """Apply the rules to this process. Returns False if the system cannot."""
    if platform.machine() != "x86_64":
        return False
    code = [
        _instruction(LOAD, ARCHITECTURE_AT),
        _instruction(JUMP_IF_EQUAL, X86_64, if_equal=1),
        _instruction(RETURN, ERROR | errno.ENOSYS),
        _instruction(LOAD, NUMBER_AT),
        _instruction(JUMP_IF_AT_LEAST, X32, otherwise=1),
        _instruction(RETURN, ERROR | errno.ENOSYS),
        *(instruction for rule in rules for instruction in _compiled(rule)),
        _instruction(RETURN, ALLOW),
    ]
    buffer = ctypes.create_string_buffer(b"".join(code))
    try:
        libc.give_up_new_privileges()
        libc.call("prctl", PR_SET_SECCOMP, FILTER_MODE, struct.pack("HP", len(code), ctypes.addressof(buffer)), 0, 0)
    except OSError:
        return False
    return True


def _compiled(rule: SyscallRule) -> list[bytes]:
    return [
        _instruction(LOAD, NUMBER_AT),
        _instruction(JUMP_IF_EQUAL, rule.call, otherwise=4),
        _instruction(LOAD, ARGUMENTS_AT + 8 * rule.argument),
        _instruction(AND, rule.mask),
        _instruction(JUMP_IF_EQUAL, rule.value, otherwise=1),
        _instruction(RETURN, ERROR | rule.error),
    ]


def _instruction(code: int, operand: int, if_equal: int = 0, otherwise: int = 0) -> bytes:
    """Return one instruction of a filter. A jump gives the number of instructions to skip in each case."""
    return struct.pack("HBBI", code, if_equal, otherwise, operand)
