"""The commands that must answer at once."""

import statistics
import sys
import tempfile
from collections.abc import Iterator

from measuring import COMMAND, Row, cost

LOG = """Traceback (most recent call last):
  File "/env/site-packages/torch/nn/functional.py", line 3014, in cross_entropy
RuntimeError: expected scalar type Long but found Int
"""


def median(*command: object) -> float:
    return statistics.median(cost(*command).seconds for _ in range(11))


def rows() -> Iterator[Row]:
    with tempfile.NamedTemporaryFile("w") as log:
        print(LOG, file=log, flush=True)
        bare = median(sys.executable, "-c", "pass")
        for arguments in ["--help"], ["triage", log.name]:
            seconds = median(*COMMAND, *arguments)
            detail = f"{seconds / bare:.1f} times an empty Python's {bare:.3f} s"
            yield Row(f"tensorcase {arguments[0]}", seconds, "under", 0.5, detail, "s")
