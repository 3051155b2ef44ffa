"""A sweep's grid: against a bare loop, against OpInfo, on two processes, and on ten times the checks."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from growth import MEMORY_MB, TIMES
from measuring import COMMAND, HERE, Cost, Row, cost, environment
from tensorcase.runner.worker import ENTRY

ENV = "torch-latest"
BUDGET = 100  # too short to finish the grid, so that no check is a drawn one


def sweep(folder: Path, budget: float, processes: int, command: list[object] = COMMAND) -> tuple[Cost, int]:
    options = ["--env", ENV, "--budget", budget, "-n", processes, "--json", folder / "out.json"]
    spent = cost(*command, "sweep", *options, allowed=(0, 1))
    document = json.loads((folder / "out.json").read_bytes())
    if any(each["drawn_rounds"] for each in document["coverage"]):
        raise SystemExit(f"error: the grid finished within {budget} s. Lower BUDGET in {__file__}.")
    return spent, document["checks"]


def inside(folder: Path, script: str, *arguments: object, extras: tuple[str, ...] = ()) -> tuple[int, float]:
    """The checks that a script in the framework's own process made, and their number per CPU second."""
    with environment(ENV, *extras) as torch:
        done = cost(torch.executable, HERE / "inside" / script, *arguments, env=torch.variables, cwd=folder)
    counted = json.loads(done.output.splitlines()[-1])
    return counted["checks"], counted["checks"] / counted["seconds"]


def rows() -> Iterator[Row]:
    with environment(ENV), tempfile.TemporaryDirectory() as name:
        folder, recorded = Path(name), Path(name, "checks.json")
        one, checks = sweep(folder, BUDGET, 1, [COMMAND[0], HERE / "recorded_sweep.py", recorded])
        count, bare = inside(folder, "bare_loop.py", ENTRY.parent, recorded)
        ours = count / one.cpu_seconds
        detail = f"{count:,} checks: {ours:,.0f} a CPU second against {bare:,.0f}"
        yield Row("grid, against a bare loop", 100 * ours / bare, "at least", 60, detail, "%")

        count, opinfo = inside(folder, "opinfo.py", recorded, extras=("expecttest",))
        detail = f"{ours:,.0f} checks a CPU second against {opinfo:,.0f}, from {count:,} samples"
        yield Row("grid, against OpInfo's non-contiguous samples", ours / opinfo, "over", 1, detail)

        two, shared = sweep(folder, BUDGET, 2)
        rates = shared / two.seconds, checks / one.seconds
        detail = f"{rates[0]:,.0f} checks a second against {rates[1]:,.0f}"
        yield Row("sweep with -n 2, against one process", rates[0] / rates[1], "at least", 1.7, detail)

        (short, few), (long, many) = (sweep(folder, budget, 1) for budget in (BUDGET / 5, BUDGET * 2))
        detail = f"{many:,} checks in {long.seconds:.0f} s against {few:,} in {short.seconds:.0f} s, scaled to ten"
        yield Row(
            "ten times the checks: time", 10 * (long.seconds / many) / (short.seconds / few), "at most", TIMES, detail
        )
        yield Row(
            "ten times the checks: controller",
            long.megabytes,
            "under",
            MEMORY_MB,
            f"against {short.megabytes:.0f} MB",
            "MB",
        )
