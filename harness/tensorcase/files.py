"""Writing, measuring and describing files."""

import glob
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device. /dev/stdout counts even where it leads to a file."""
    return str(path.parent) in ("/dev", "/dev/fd") or (path.exists() and not path.is_file())


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a reader or a kill never meets half of it."""
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
        return
    path = path.resolve()
    _clear_abandoned_writes(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _clear_abandoned_writes(path: Path) -> None:
    """Remove the partial copies of this file whose writers were killed."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.partial"):
        writer = partial.name.split(".")[-2]
        if writer.isdigit() and sys.platform == "linux" and not os.path.exists(f"/proc/{writer}"):
            partial.unlink(missing_ok=True)


def disk_usage(folder: Path) -> int:
    """Return the bytes that the folder occupies, counting hard-linked files once."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a build may be under way
                status = os.lstat(os.path.join(parent, name))
                sizes[status.st_ino] = status.st_blocks * 512 if hasattr(status, "st_blocks") else status.st_size
    return sum(sizes.values())


def readable_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
