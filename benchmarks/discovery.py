"""Bugs found from nothing, against the first release in twice the time."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import BASELINE, Row, environment, released, swept
from tensorcase.search.sweep.rounds import LATE

SECONDS = 120


def found(path: Path, *options: object, **settings: object) -> int:
    """Within the budget. The failures that are in hand when it ends get more time, which the first release had not."""
    spent, document = swept(path, "-n", 1, *options, **settings)
    return len(document["findings"]) - spent.output.partition(LATE)[2].count(": new: ")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, released() as old, ThreadPoolExecutor() as pool:
        folder = Path(name)
        shutil.rmtree(old / "cases/findings")
        as_released = {**os.environ, "PYTHONPATH": str(old / "harness")}
        for env in "torch-latest", "paddle-latest":
            with environment(env):
                theirs = pool.submit(found, folder / "old.json", "--env", env, "--budget", 2 * SECONDS, env=as_released)
                ours = found(folder / "new.json", "--env", env, "--budget", SECONDS, "--fresh")
                detail = f"{ours} in {SECONDS} s against {theirs.result()} in {2 * SECONDS} s at {BASELINE}"
            yield Row(f"findings from nothing, on {env}", ours / theirs.result(), "at least", 1, detail)
