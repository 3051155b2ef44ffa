"""A sweep: against a bare loop, against OpInfo, on two processes, and on ten times the checks."""

import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from growth import MEMORY_MB, TIMES
from measuring import COMMAND, HERE, Cost, Row, cost, environment
from tensorcase.model.source_files import ROOT

ENV = "torch-latest"
BUDGET = 100
BRIEF = 12  # for about a tenth of the checks


def sweep(folder: Path, budget: float, processes: int, command: list[object] = COMMAND) -> tuple[Cost, int]:
    options = ["--env", ENV, "--budget", budget, "-n", processes, "--json", folder / "out.json"]
    spent = cost(*command, "sweep", *options, allowed=(0, 1))
    return spent, json.loads((folder / "out.json").read_bytes())["checks"]


def beside(folder: Path, script: str, *arguments: object, extras: tuple[str, ...] = ()) -> tuple[float, str]:
    """A sweep's checks per CPU second over a script's, which is repeated for as long as the sweep lasts.

    They run at the same time, since a shared machine's speed drifts by a third.
    """
    theirs, seconds = 0, 0.0
    with environment(ENV, *extras) as torch, ThreadPoolExecutor() as pool:
        swept = pool.submit(sweep, folder, BUDGET, 1)
        while not swept.done():
            done = cost(torch.executable, HERE / "inside" / script, *arguments, env=torch.variables, cwd=folder)
            counted = json.loads(done.output.splitlines()[-1])
            theirs, seconds = theirs + counted["checks"], seconds + counted["seconds"]
    spent, checks = swept.result()
    rates = checks / spent.cpu_seconds, theirs / seconds
    detail = f"{rates[0]:,.0f} a CPU second over {checks:,} checks, against {rates[1]:,.0f} over {theirs:,}"
    return rates[0] / rates[1], detail


def against_baselines() -> Iterator[Row]:
    with environment(ENV, "expecttest"), tempfile.TemporaryDirectory() as name:
        folder, recorded = Path(name), Path(name, "checks.json")
        sweep(folder, BUDGET, 1, [COMMAND[0], HERE / "recorded_sweep.py", recorded])
        ratio, detail = beside(folder, "bare_loop.py", ROOT, recorded)
        yield Row("grid, against a bare loop", 100 * ratio, "at least", 60, detail, "%")
        ratio, detail = beside(folder, "opinfo.py", recorded, extras=("expecttest",))
        yield Row("grid, against OpInfo's non-contiguous samples", ratio, "over", 1, detail)


def against_itself() -> Iterator[Row]:
    """Two processes take both cores, so the sides take turns, and the middle of three pairs counts."""

    def rate(swept: tuple[Cost, int]) -> float:
        return swept[1] / swept[0].seconds

    with environment(ENV), tempfile.TemporaryDirectory() as name:
        pairs = [(sweep(Path(name), BUDGET, 1), sweep(Path(name), BUDGET, 2)) for _ in range(3)]
        short, few = sweep(Path(name), BRIEF, 1)
    ratios = sorted(rate(two) / rate(one) for one, two in pairs)
    detail = f"checks a second; the three pairs gave {', '.join(f'{each:.2f}' for each in ratios)}"
    yield Row("sweep with -n 2, against one process", ratios[1], "at least", 1.7, detail)
    long, checks = pairs[-1][0]
    detail = f"{checks:,} in {long.seconds:.0f} s against {few:,} in {short.seconds:.0f} s, scaled to ten times"
    yield Row("ten times the checks: time", 10 * rate((short, few)) / rate((long, checks)), "at most", TIMES, detail)
    detail = f"against {short.megabytes:.0f} MB"
    yield Row("ten times the checks: controller", long.megabytes, "under", MEMORY_MB, detail, "MB")
