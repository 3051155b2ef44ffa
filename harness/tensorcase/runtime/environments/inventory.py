"""The files that a build installed. One that a cleaner has since removed would pass for a bug, or a missing API."""

import json
import os
from pathlib import Path

from tensorcase.files import write_whole

FILE = "files.json"  # the names in each folder
INSTALLED = ("conda", "venv")


def take(root: Path) -> None:
    found = {".": ["python"]}
    for top in INSTALLED:
        for parent, folders, names in os.walk(root / top):
            folders[:] = [name for name in folders if name != "__pycache__"]
            if names:
                found[os.path.relpath(parent, root)] = names
    write_whole(root / FILE, json.dumps(found).encode())


def vanished(root: Path) -> str | None:
    """A file that the environment was built with, and now lacks."""
    try:
        listed = json.loads((root / FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return FILE
    for folder, names in listed.items():
        try:
            gone = set(names).difference(os.listdir(f"{root}/{folder}"))
        except OSError:
            gone = set(names)
        if gone:
            return os.path.normpath(f"{folder}/{min(gone)}")
    return None
