"""What each of our programs does around its work: set the process up, and turn an error into an exit status."""

import atexit
import gc
import sys
import traceback

import typer

from tensorcase import signals, streams
from tensorcase.errors import Broken, NotRun, UsageError


def start(command: typer.Typer, name: str) -> None:
    """Run a program, which its usage calls `name`. It exits with 2 for bad usage, and 3 for a fault."""
    gc.set_threshold(200_000)  # imports and results make few cycles, so looking for them is mostly waste
    atexit.register(gc.freeze)  # nor need they be looked for at the exit
    streams.tolerate_closed_pipes()
    try:
        with signals.orderly_stop():
            command(prog_name=name)
    except (UsageError, Broken, NotRun, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 3)
    except Exception:  # Python's own status would be 1, which stands for a finding
        print(f"{traceback.format_exc()}error: tensorcase itself failed", file=sys.stderr)
        sys.exit(3)
