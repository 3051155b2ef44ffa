"""The limits on disk and memory that a user can set."""

import math
import os

from tensorcase.errors import UsageError

DEFAULT_MEMORY_GB = 8.0


def gigabytes(variable: str, default: float) -> float:
    """Return, in bytes, an environment variable that is given in gigabytes."""
    text = os.environ.get(variable) or str(default)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not number > 0:
        raise UsageError(f"{variable} is {text!r}, but should be a positive number of gigabytes, or inf")
    return number * 1e9


def check_memory_setting() -> None:
    gigabytes("TENSORCASE_MEMORY_GB", DEFAULT_MEMORY_GB)


def memory() -> float:
    """Return the most resident bytes that one process of a case or a sweep may have."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return gigabytes("TENSORCASE_MEMORY_GB", min(DEFAULT_MEMORY_GB, machine / 2e9))
