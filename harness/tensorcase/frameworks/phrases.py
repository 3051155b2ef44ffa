"""The words by which frameworks' errors and logs are recognised. A framework may give its own in a `phrases.py`.

They are pooled, since a pasted log may name no framework, and one function of a user's may call several.
Each is added to a pattern of general wording where it is used, and takes that pattern's flags.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

from . import NAMES, optional_part

NOTHING = "(?!)"  # a pattern that matches no text


class Phrases(NamedTuple):
    """Patterns for one framework's own wording. Triage runs them on pasted text, so each must take linear time."""

    # In an error that a check provoked.
    overwritten: str = ""  # backward needs a tensor that has since been written to
    no_derivative: str = ""  # it declines to differentiate this call
    not_in_mode: str = ""  # it declines to run this call in a mode
    internal_error: str = ""  # it calls the error a bug of its own
    dtype_module: str = ""  # what comes before the dot when it prints a dtype
    # In a pasted log.
    backward_frame: str = ""  # a frame of its backward pass
    crash: str = ""  # its report of a fatal signal
    passed_on: str = ""  # an error that only passes on another process's or thread's
    operator: str = ""  # the failing operator, as the pattern's one group
    on_cuda: str = ""  # in an error: it arose on a GPU
    on_cpu: str = ""  # in an error: it arose on the CPU
    gpu_in_use: str = ""  # anywhere in the log: the run used a GPU


@functools.lru_cache(maxsize=None)
def pooled() -> Phrases:
    """Return phrases that match those of any framework."""
    modules = filter(None, (optional_part(name, "phrases") for name in NAMES))
    fields = zip(*(module.PHRASES for module in modules))
    return Phrases(*("|".join(filter(None, patterns)) or NOTHING for patterns in fields))
