"""The name by which a process of the program is known in the report, and names that no other process gives."""

import itertools
import os
import sys

from .request import FIRST_PROCESS_VARIABLE

PID = os.getpid()  # a plain fork, such as a twin, goes by its parent's name
NUMBERS = itertools.count()


def own_name() -> str:
    """Return this process's name, such as "main", "rank 1", "gw0" or "rank 0, Process-2"."""
    is_first = str(PID) == os.environ.get(FIRST_PROCESS_VARIABLE)
    parts = [f"rank {os.environ['RANK']}"] if os.environ.get("RANK", "").isdigit() else []
    if "xdist" in sys.modules and not is_first:  # otherwise the variable is that of whoever started the audit
        parts += filter(None, [os.environ.get("PYTEST_XDIST_WORKER")])
    processes = sys.modules.get("multiprocessing.process")
    if processes and processes.current_process().name != "MainProcess":
        parts.append(processes.current_process().name)
    return ", ".join(parts) or ("main" if is_first else f"process {PID}")


def new_name() -> str:
    """Return a name for a kind, a sample or a file."""
    return f"{os.getpid()}-{next(NUMBERS)}"
