"""What a fork still shares with its parent, and could change: open files and shared memory."""

from __future__ import annotations

import ctypes
import fcntl
import mmap
import os
import re
import shutil
import stat
from contextlib import suppress
from typing import Collection

from . import libc

MOST_COPIED_BYTES = 64_000_000  # of a file that is open for reading and writing. A larger one can only be read
MAP_FIXED, MAP_NORESERVE, MOVE_TO = 0x10, 0x4000, 3
READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
SHARED_MAPPING = re.compile(r"^(\w+)-(\w+) rw.s (\w+) \S+ (\d+) *(.*)$", re.MULTILINE)
NOT_MEMORY = re.compile(r"/dev/(?!shm/|zero|hugepages/)|anon_inode:")


def detach(keep: Collection[int], writable: Collection[str]) -> None:
    """Give this fork its own copy of each open file and of all shared memory.

    The descriptors in `keep`, and files in `writable` folders, stay shared.
    """
    opened = {}
    for name in os.listdir("/proc/self/fd"):
        with suppress(OSError):  # the listing's own
            opened[int(name)] = os.fstat(int(name))
    _copy_shared_memory({status.st_ino: each for each, status in opened.items() if stat.S_ISREG(status.st_mode)})
    spared = tuple(os.path.realpath(folder) + os.sep for folder in writable)
    for descriptor, status in opened.items():
        if not (descriptor in keep or stat.S_ISDIR(status.st_mode) or _path(descriptor).startswith(spared)):
            replacement = _replacement(descriptor, status)
            os.dup2(replacement, descriptor, os.get_inheritable(descriptor))
            os.close(replacement)


def _path(descriptor: int) -> str:
    return os.readlink(f"/proc/self/fd/{descriptor}")


def _replacement(descriptor: int, status: os.stat_result) -> int:
    """Return a descriptor that reads the same from the same position. What is written to it goes nowhere."""
    access = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
    is_readable = stat.S_ISREG(status.st_mode) or _path(descriptor).endswith("random")
    with suppress(OSError):
        if is_readable and access != os.O_WRONLY:
            own = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
            if access == os.O_RDWR and stat.S_ISREG(status.st_mode) and status.st_size <= MOST_COPIED_BYTES:
                own = _copy_in_memory(own)
            os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
            return own
    return os.open(os.devnull, os.O_RDWR)


def _copy_in_memory(descriptor: int) -> int:
    copy = libc.call("memfd_create", "copy", 0)
    with open(descriptor, "rb") as source, open(copy, "wb", closefd=False) as target:
        shutil.copyfileobj(source, target)
    return copy


def _copy_shared_memory(by_inode: dict[int, int]) -> None:
    """Make each writable shared mapping private, at the same address. `by_inode` has the files that are open."""
    with open("/proc/self/maps", errors="surrogateescape") as file:
        mappings = SHARED_MAPPING.findall(file.read())
    for start, end, offset, inode, path in mappings:
        if NOT_MEMORY.match(path):
            continue
        address, size = int(start, 16), int(end, 16) - int(start, 16)
        link = f"/proc/self/fd/{by_inode.get(int(inode))}"
        is_open = os.path.exists(link) and os.readlink(link) == path
        try:
            with open(link if is_open else path, "rb") as source:  # mapped again, it is copied only where it is written
                flags = mmap.MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE
                libc.call("mmap", address, size, READ_WRITE, flags, source.fileno(), int(offset, 16))
        except OSError:
            _copy_pages(address, size)


def _copy_pages(address: int, size: int) -> None:
    copy = libc.call("mmap", None, size, READ_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
    ctypes.memmove(copy, address, size)
    libc.call("mremap", copy, size, size, MOVE_TO, address)
