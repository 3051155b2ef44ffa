"""Confinement: a process, and all that it starts, gives up changing anything outside the folders that it is allowed.

There are two mechanisms, since systems forbid one or the other:

- With namespaces, the process sees the files through a layer that takes its writes and is thrown away.
- Without them, Landlock and a filter of system calls refuse its writes.

Under both it has no network and no one else's shared memory. A fork must first call `inheritance.detach`.
"""

from __future__ import annotations

import os
import re
from typing import Iterable

from . import landlock, namespaces, seccomp

DISCARDS, REFUSES = "discards", "refuses"  # what happens to a write outside the allowed folders
# In an error that confinement may have caused: no permission, a read-only folder, or no network.
BLOCKED = re.compile(r"Errno (13|30|75|101|111|-[23])\]|Permission denied|Read-only file system|cannot be opened")
UNAVAILABLE = "this system offers neither user namespaces nor Landlock to confine it"


def confine(folder: str, also_writable: Iterable[str] = ()) -> str | None:
    """Confine this process, which must have only one thread. Returns DISCARDS or REFUSES, or None if it cannot.

    `folder` is its own. It also holds the throwaway layer, so the caller removes it afterwards.
    """
    writable = [os.path.realpath(each) for each in (folder, *also_writable) if os.path.isdir(each)]
    layered = namespaces.enter(os.path.join(writable[0], f".layers-{os.getpid()}"), writable)
    restricted = landlock.restrict([*writable, *(layered or ())])
    if layered is not None:
        return DISCARDS
    if not (restricted and seccomp.restrict()):
        return None
    os.environ["DISABLE_MULTIPROCESSING"] = "1"  # or Jittor's import would need a lock in /dev/shm
    return REFUSES
