"""The founding matrix, many times over, while a busy loop holds every core."""

import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from measuring import COMMAND, Row, cost
from tensorcase.runtime.guard import guarded

RUNS = 20


def rows() -> Iterator[Row]:
    cost(*COMMAND, "env", "build", "--matrix", "founding")
    seen, seconds = Counter(), []
    with ExitStack() as stack:
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()), "out.json")
        for _ in os.sched_getaffinity(0):
            stack.enter_context(guarded([sys.executable, "-c", "while True: pass"]))
        for number in range(RUNS):
            seconds.append(cost(*COMMAND, "run", "-n", 1 + number % 2, "--json", out, allowed=(0, 1)).seconds)
            results = json.loads(out.read_bytes())["results"]
            seen[tuple((each["case"], each["env"], each["verdict"]) for each in results)] += 1
    ((usual, runs),) = seen.most_common(1)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(each[2] for each in usual).most_common())
    detail = f"{counts}; {min(seconds):.0f} to {max(seconds):.0f} s a run"
    yield Row("founding matrix under load: the same verdicts", runs, "at least", RUNS, detail, "runs")
