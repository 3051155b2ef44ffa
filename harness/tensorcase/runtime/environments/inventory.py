"""The list of the files that a build installed. One that has since gone would pass for a bug, or a missing API."""

import os
from pathlib import Path

from tensorcase.runtime.environments import cache

FILE = "files.json"  # the names in each folder
INSTALLED = ("conda", "venv")


def take(root: Path) -> None:
    """Write the list of the files that the environment has now."""
    found = {".": ["python"]}
    for top in INSTALLED:
        for parent, folders, names in os.walk(root / top):
            folders[:] = [name for name in folders if name != "__pycache__"]
            if names:
                found[os.path.relpath(parent, root)] = names
    cache.write_record(root / FILE, found)


def vanished(root: Path) -> str | None:
    """Return a file that the environment was built with and now lacks, if there is one."""
    listed = cache.read_record(root / FILE, dict[str, list[str]])
    if listed is None:
        return FILE
    for folder, names in listed.items():
        try:
            gone = set(names).difference(os.listdir(f"{root}/{folder}"))
        except OSError:
            gone = set(names)
        if gone:
            return os.path.normpath(f"{folder}/{min(gone)}")
    return None
