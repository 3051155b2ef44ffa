"""Renaming a folder under confinement, where the kernel's throwaway layer refuses that to an unprivileged process."""

from __future__ import annotations

import errno
import functools
import os
import shutil
from typing import Any


def allow() -> None:
    """Make `os.rename` and `os.replace` copy a folder that the kernel refuses to move."""
    for name in "rename", "replace":
        setattr(os, name, functools.partial(_rename, getattr(os, name)))  # old pathlib would bind a function


def _rename(original: Any, src: Any, dst: Any, **options: Any) -> None:
    try:
        original(src, dst, **options)
    except OSError as error:
        if error.errno != errno.EXDEV or options or not os.path.isdir(src) or _device(src) != _device(dst):
            raise
        if os.path.isdir(dst):
            os.rmdir(dst)
        shutil.copytree(src, dst, symlinks=True)
        shutil.rmtree(src)


def _device(path: Any) -> int:
    return os.stat(os.path.dirname(os.path.abspath(path))).st_dev
