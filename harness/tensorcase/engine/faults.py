"""Whose exception it is. One of ours must never count as the framework's refusal."""

from __future__ import annotations

import dis
import os
from types import TracebackType

from ..model import source_files
from .transcript import FILE

ADAPTERS = os.path.join(source_files.ROOT, "frameworks")
SLIPS = (NameError, KeyError, AssertionError, ZeroDivisionError)  # no framework's native code raises these
FORKED_TOO_LATE = "in combination with fork-based multiprocessing"  # torch, if its threads started before our fork


def is_ours(error: Exception) -> bool:
    """Whether an exception is our fault. The framework is reached only through a program's lines or an adapter."""
    if FORKED_TOO_LATE in str(error):
        return True
    traces: list[TracebackType] = []
    trace = error.__traceback__
    while trace:
        traces.append(trace)
        trace = trace.tb_next
    files = [each.tb_frame.f_code.co_filename for each in traces]
    if FILE in files:
        return files[-1] == FILE and isinstance(error, NameError)
    if not any(file.startswith(ADAPTERS) for file in files):
        return True
    instruction = dis.opname[traces[-1].tb_frame.f_code.co_code[traces[-1].tb_lasti]]
    return source_files.is_ours(files[-1]) and (isinstance(error, SLIPS) or instruction == "RAISE_VARARGS")
