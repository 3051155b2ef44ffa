"""Namespaces in which writes go to a throwaway layer, and the network is a loopback of one's own. From Linux 5.12."""

from __future__ import annotations

import fcntl
import os
import re
import socket
import stat
import struct
from contextlib import suppress
from typing import Iterator, Sequence

from . import libc

NEW_MOUNTS, NEW_IPC, NEW_USER, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
BIND, RECURSIVE, SLAVE = 0x1000, 0x4000, 0x80000  # flags of mount
MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, READ_ONLY = 442, -100, 0x8000, 1
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1
KERNELS_OWN = ("/proc", "/sys", "/dev")
SHARED_MEMORY = "/dev/shm"


def enter(layers: str, writable: Sequence[str]) -> list[str] | None:
    """Make all files read-only but those in `writable`, and lay an overlay on each folder that can take one.

    What is written to an overlay is kept in the new folder `layers`. Returns the folders that have one, or None if the
    system forbids this.
    """
    try:
        privileged = _unshare()
        libc.call("mount", None, "/", None, RECURSIVE | SLAVE, None)  # or the host would see our mounts
        _raise_loopback()
        _set_read_only("/", False, recursive=False)  # fails on an old kernel, before anything has been covered
    except OSError:
        return None
    here = os.getcwd()
    real = {folder: os.open(folder, libc.O_PATH) for folder in writable}
    os.mkdir(layers)
    os.chdir(layers)  # a path to it may soon lead into an overlay
    folders = [*_folders_without_mounts("/", _mount_points()), SHARED_MEMORY]
    usual = [os.path.realpath(each) for each in (here, os.environ.get("PWD", here), os.path.expanduser("~"))]
    layered = [each for number, each in enumerate(folders) if _overlay(each, str(number), usual, privileged)]
    for folder, descriptor in real.items():
        libc.call("mount", f"/proc/self/fd/{descriptor}", folder, None, BIND | RECURSIVE, None)
        os.close(descriptor)
    _set_read_only("/", True, recursive=True)
    for folder in [*layered, *writable, "/proc"]:
        _set_read_only(folder, False, recursive=False)
    os.chdir(here)
    return layered


def _unshare() -> bool:
    """Enter new namespaces. Returns whether this process was privileged, and so needed no user namespace."""
    kinds = NEW_MOUNTS | NEW_IPC | NEW_NETWORK
    user, group = os.geteuid(), os.getegid()
    with suppress(PermissionError):
        libc.call("unshare", kinds)
        return True
    libc.call("unshare", kinds | NEW_USER)
    for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    return False


def _raise_loopback() -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))


def _set_read_only(folder: str, read_only: bool, *, recursive: bool) -> None:
    to_set, to_clear = (READ_ONLY, 0) if read_only else (0, READ_ONLY)
    change = struct.pack("QQQQ", to_set, to_clear, 0, 0)
    libc.call("syscall", MOUNT_SETATTR, AT_FDCWD, folder, AT_RECURSIVE if recursive else 0, change, len(change))


def _mount_points() -> list[str]:
    with open("/proc/self/mountinfo", "rb") as file:
        escaped = [line.split()[4] for line in file]
    return [os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), each)) for each in escaped]


def _folders_without_mounts(folder: str, mounts: Sequence[str]) -> Iterator[str]:
    """Yield the largest folders below this one that hold no mount, since an overlay would hide it.

    A socket that lies between them is blocked on the way.
    """
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.path in KERNELS_OWN:
                continue
            if entry.is_dir(follow_symlinks=False):
                if any(each.startswith(entry.path + os.sep) for each in mounts):
                    yield from _folders_without_mounts(entry.path, mounts)
                else:
                    yield entry.path
            elif stat.S_ISSOCK(entry.stat(follow_symlinks=False).st_mode):
                libc.call("mount", os.devnull, entry.path, None, BIND, None)


def _overlay(folder: str, name: str, usual: Sequence[str], privileged: bool) -> bool:
    """Lay an overlay on a folder, and return whether the file system took it. If not, it is only read-only."""
    upper, work = f"{name}-upper", f"{name}-work"
    try:
        if os.statvfs(folder).f_flag & os.ST_RDONLY:
            return False
        os.mkdir(upper)
        os.mkdir(work)
        # In a user namespace the kernel cannot copy a folder of root's into the layer, so these get theirs now.
        for path in (each for each in usual if each.startswith(folder + os.sep)):
            os.makedirs(os.path.join(upper, os.path.relpath(path, folder)), exist_ok=True)
        lower = re.sub(r"[\\,:]", r"\\\g<0>", folder)
        attributes = "redirect_dir=on" if privileged else "userxattr"
        options = f"lowerdir={lower},upperdir={upper},workdir={work},volatile,{attributes}"
        libc.call("mount", "overlay", folder, "overlay", 0, options)
    except OSError:
        return False
    return True
