"""`python benchmarks/recall.py [CASE...]`: how many reported bugs a sweep finds unaided. docs/sweeps.md has the method.

Each row of recall.csv names a case, its kind, the operators and mode to sweep, and the findings that are the same bug.
A sweep's other findings are printed too, so that a row can be labelled again after the sweep has changed.
"""

import csv
import functools
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import COMMAND, HERE, cost
from tensorcase.known_bugs import index, timeline
from tensorcase.runtime.environments.recipes import FRAMEWORKS

SECONDS = {"jittor": 60}  # it compiles each kernel
USUAL_SECONDS = 10
CASES = {bug.id: bug for bug in index.load()}


@functools.cache
def swept(framework: str, version: str, operators: str, mode: str) -> dict[str, str]:
    options = ["--env", f"{framework}-{version}", "--mode", mode, "--budget", SECONDS.get(framework, USUAL_SECONDS)]
    options += [f"--op={name}" for name in operators.split()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sweep.json")
        cost(*COMMAND, "sweep", "--fresh", "-n", 1, "--json", path, *options, allowed=(0, 1, 3))
        document = json.loads(path.read_bytes())
    if broken := document["environments"][0]["broken"]:
        raise SystemExit(f"error: the sweep of {operators} is broken: {broken}")
    return {each["id"]: f"{each['op']}, {each['message']}" for each in document["findings"]}


def is_found(row: dict[str, str]) -> bool:
    case = CASES[row["case"]]
    version, _ = timeline.last_seen(case)
    findings = swept(case.framework, version, row["operators"], row["mode"]) if row["operators"] else {}
    found = not findings.keys().isdisjoint(row["findings"].split())
    lines = [f"{case.id} on {version}: {'found' if found else 'missed'}"]
    print("\n".join(lines + [f"    {name} {message}" for name, message in findings.items()]), flush=True)
    return found


def table(rows: list[dict[str, str]], found: list[bool]) -> str:
    tried, hits = Counter(), Counter()
    for row, is_hit in zip(rows, found, strict=True):
        cells = [(kind, name) for kind in (row["kind"], "all") for name in (CASES[row["case"]].framework, "all")]
        tried.update(cells)
        hits.update(cells * is_hit)
    columns = [*FRAMEWORKS, "all"]
    lines = [["kind", *columns], ["---"] * (len(columns) + 1)]
    for kind in [*sorted({row["kind"] for row in rows}), "all"]:
        lines.append(
            [kind, *(f"{hits[kind, name]} of {tried[kind, name]}" * bool(tried[kind, name]) for name in columns)]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    with (HERE / "recall.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["case"].startswith(tuple(sys.argv[1:]) or "")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        print(f"\n{table(rows, list(pool.map(is_found, rows)))}")
