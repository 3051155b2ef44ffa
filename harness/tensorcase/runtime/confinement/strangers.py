"""Confinement for a stranger's code, which also gives up reading anything but the system and what it needs to run."""

from __future__ import annotations

import os
from typing import Iterable, Iterator

from . import landlock, libc, namespaces, seccomp

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix", "/proc", "/sys")
GPUS = ("/dev/nvidiactl", "/dev/dxg")
UNAVAILABLE = "this system does not offer Landlock and seccomp on x86-64"


def confine(folder: str, needed: Iterable[str], home: str) -> bool:
    """Confine this process, which must have only one thread. Returns False if the system cannot.

    It may write only to `folder`, and read only that, the system's own folders and those that are `needed`. If one
    of those holds `home`, then `home` is left out of it.
    """
    folder, home = os.path.realpath(folder), os.path.realpath(home)
    layered = namespaces.enter(os.path.join(folder, ".layers"), [folder])
    paths = [os.path.realpath(each) for each in (*SYSTEM, *needed) if os.path.exists(each)]
    readable = [folder, *(one for each in paths for one in _without(each, home))]
    if namespaces.SHARED_MEMORY in (layered or ()):
        readable.append(namespaces.SHARED_MEMORY)
    has_a_gpu = any(map(os.path.exists, GPUS))
    devices = [each for each in landlock.DEVICES if each != "/proc" or has_a_gpu]
    if not landlock.restrict([folder, *(layered or ())], readable, devices):
        return False
    if not seccomp.restrict(seccomp.FOR_A_STRANGER):
        return False
    libc.give_up_capabilities()
    return True


def _without(path: str, home: str) -> Iterator[str]:
    """Yield the largest parts of a path that do not hold `home`."""
    if os.path.commonpath([path, home]) != path:
        yield path
    elif path != home:
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from _without(entry.path, home)
