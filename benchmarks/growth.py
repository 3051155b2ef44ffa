"""Ten times the cases, the results files or a reader's input. Ten times the checks is in sweep_speed.py."""

import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from damage import WORST, answer, pumped
from measuring import COMMAND, Cost, Row, cost, environment
from tensorcase.known_bugs.cases import corpus
from tensorcase.runtime.environments.recipes import MATRICES

TIMES, MEMORY_MB = 11, 500
ENV = "torch-1.12.1"


def compared(what: str, count: int, usual: Cost, tenfold: Cost) -> Iterator[Row]:
    detail = f"{10 * count} in {tenfold.seconds:.1f} s against {count} in {usual.seconds:.1f} s"
    yield Row(f"ten times the {what}: time", tenfold.seconds / usual.seconds, "at most", TIMES, detail)
    detail = f"against {usual.megabytes:.0f} MB"
    yield Row(f"ten times the {what}: controller", tenfold.megabytes, "under", MEMORY_MB, detail, "MB")


def run_copies(folder: Path, copies: int) -> Cost:
    (folder / "cases").mkdir(parents=True)
    for path in (corpus.ROOT / "torch").glob("*.py"):
        for number in range(copies):
            shutil.copy(path, folder / "cases" / f"{path.stem}-{number}.py")
    return cost(*COMMAND, "run", "cases", "--env", ENV, "--json", "out.json", cwd=folder)


def report_copies(folder: Path, results: list[str], count: int) -> Cost:
    """Real results files, each renamed to a release of its own, against the same night."""
    (folder / "night").mkdir(parents=True)
    for number in range(count):
        for kind, text in enumerate(results[: 2 if number % 4 == 0 else 1]):  # as in a night, one in four is swept
            (folder / "night" / f"{number}-{kind}.json").write_text(text.replace(ENV, f"torch-9.{number}"))
    arguments = ["report", "night", "--previous", "night", "--out", "site"]
    return cost(*COMMAND, *arguments, allowed=(0, 1), cwd=folder)


def reader_growth(name: str) -> float:
    """The median of pairs. A refusal can come too quickly for a ratio to mean much, so a millisecond is the least."""
    reader, *shape = WORST[name]
    large, small = pumped(*shape, 990_000), pumped(*shape, 99_000)

    def seconds(data: bytes) -> float:
        started = time.process_time()
        answer(reader, data)
        return max(time.process_time() - started, 0.001)

    return statistics.median(seconds(large) / seconds(small) for _ in range(9))


def rows() -> Iterator[Row]:
    with environment(ENV), tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual, tenfold = (run_copies(folder / f"run-{copies}", copies) for copies in (1, 10))
        results = (folder / "run-1/out.json").read_text()
        yield from compared("cases", len(json.loads(results)["results"]), usual, tenfold)

        cost(*COMMAND, "sweep", "--env", ENV, "--budget", 30, "--json", "sweep.json", allowed=(0, 1), cwd=folder)
        files, count = [results, (folder / "sweep.json").read_text()], len(MATRICES["full"])
        usual, tenfold = (report_copies(folder / f"report-{n}", files, n) for n in (count, 10 * count))
        yield from compared("results files", count + count // 4, usual, tenfold)

    ratio, worst = max((reader_growth(name), name) for name in WORST)
    detail = f"the steepest of {len(WORST)} bad shapes, 990 kB against 99: {worst}. Quadratic would be 100"
    yield Row("ten times a reader's input: time", ratio, "at most", 15, detail)
