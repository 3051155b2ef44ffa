"""Where the cache is. It is apart from cache.py, whose imports would slow `list` and `triage`."""

import os
from pathlib import Path

import platformdirs

from tensorcase.errors import UsageError


def cache_folder(*parts: str) -> Path:
    """Return a folder of the cache, created if need be."""
    home = os.environ.get("TENSORCASE_HOME") or platformdirs.user_cache_dir("tensorcase")
    path = Path(home, *parts).expanduser().absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot use {home} as the cache: {error.strerror}. Set TENSORCASE_HOME.") from None
    return path
