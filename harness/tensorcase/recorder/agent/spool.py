"""The private files that hold a sample's values until it has been judged."""

from __future__ import annotations

import os
import shutil
from typing import Any

import numpy as np

from .processes import new_name
from .request import VALUES

MOST_BYTES = 4 << 30  # of one process's files
FREE_SHARE = 4  # they also take no more than one part in so many of the free disk, which the program may need


class NoRoom(Exception):
    """A sample's values cannot be kept for now."""


class Spool:
    """One process's files. The controller removes each when it is done with it, and the folder at the end."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, VALUES)
        self._sizes: dict[str, int] = {}
        self._held = 0
        self._room = min(MOST_BYTES, shutil.disk_usage(folder).free // FREE_SHARE)

    def has_room(self, size: int) -> bool:
        """Whether so many more bytes may be written."""
        if self._held + size > self._room:
            self._sizes = {path: each for path, each in self._sizes.items() if os.path.exists(path)}
            self._held = sum(self._sizes.values())
        return self._held + size <= self._room

    def save(self, values: Any) -> str:
        """Write an array to a new file, and return its path. Raises NoRoom."""
        path = os.path.join(self._folder, f"{new_name()}.npy")
        try:
            np.save(path, values, allow_pickle=False)
        except OSError as error:  # the disk is full, or this process has outlived the run
            raise NoRoom from error
        self._sizes[path] = values.nbytes
        self._held += values.nbytes
        return path
