"""`python benchmarks/recall.py [NAME...]`: how many reported bugs a sweep finds unaided. docs/sweeps.md has the method.

Each row of recall.csv names a case, its kind, the operators and mode to sweep, and the findings that are the same bug.
With `blind` or `studied` as its first argument it reads that file, whose rows name a script in reported/ instead.
A sweep's other findings are printed too, so that a row can be labelled again after the sweep has changed.
"""

import csv
import functools
import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from measuring import COMMAND, HERE, cost
from tensorcase.known_bugs import index, timeline
from tensorcase.runtime.environments.recipes import FRAMEWORKS

SECONDS = {"jittor": 60}  # it compiles each kernel
USUAL_SECONDS, BLIND_SECONDS = 10, 20


class Report(NamedTuple):
    """One reported bug, and how to sweep for it."""

    name: str
    kind: str
    env: str
    operators: str
    mode: str
    findings: str
    seconds: int

    @property
    def framework(self) -> str:
        return self.env.partition("-")[0]


def rows(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(newline="") as file:
        return list(csv.DictReader(file))


def of_cases() -> Iterator[Report]:
    cases = {bug.id: bug for bug in index.load()}
    for row in rows("recall.csv"):
        case = cases[row["case"]]
        env, seconds = f"{case.framework}-{timeline.last_seen(case)[0]}", SECONDS.get(case.framework, USUAL_SECONDS)
        yield Report(case.id, row["kind"], env, row["operators"], row["mode"], row["findings"], seconds)


def of_scripts(sample: str) -> Iterator[Report]:
    for row in rows(f"{sample}.csv"):
        name, kind = row["script"].removesuffix(".py"), row["outcome"]
        yield Report(name, kind, row["release"], row["operators"], "eager", row["findings"], BLIND_SECONDS)


@functools.cache
def swept(env: str, operators: str, mode: str, seconds: int) -> dict[str, str]:
    options = ["--env", env, "--mode", mode, "--budget", seconds]
    options += [f"--op={name}" for name in operators.split()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sweep.json")
        cost(*COMMAND, "sweep", "--fresh", "-n", 1, "--json", path, *options, allowed=(0, 1, 3))
        document = json.loads(path.read_bytes())
    if broken := document["environments"][0]["broken"]:
        raise SystemExit(f"error: the sweep of {operators} is broken: {broken}")
    return {each["id"]: f"{each['op']}, {each['message']}" for each in document["findings"]}


def is_found(report: Report) -> bool:
    findings = swept(report.env, report.operators, report.mode, report.seconds) if report.operators else {}
    found = not findings.keys().isdisjoint(report.findings.split())
    lines = [f"{report.name} on {report.env}: {'found' if found else 'missed'}"]
    print("\n".join(lines + [f"    {name} {message}" for name, message in findings.items()]), flush=True)
    return found


def table(reports: list[Report], found: list[bool]) -> str:
    tried, hits = Counter(), Counter()
    for report, is_hit in zip(reports, found, strict=True):
        cells = [(kind, name) for kind in (report.kind, "all") for name in (report.framework, "all")]
        tried.update(cells)
        hits.update(cells * is_hit)
    columns = [*FRAMEWORKS, "all"]
    lines = [["kind", *columns], ["---"] * (len(columns) + 1)]
    for kind in [*sorted({each.kind for each in reports}), "all"]:
        lines.append(
            [kind, *(f"{hits[kind, name]} of {tried[kind, name]}" * bool(tried[kind, name]) for name in columns)]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    has_sample = sys.argv[1:2] in (["blind"], ["studied"])
    names = tuple(sys.argv[1 + has_sample :]) or ""
    chosen = [each for each in (of_scripts(sys.argv[1]) if has_sample else of_cases()) if each.name.startswith(names)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        print(f"\n{table(chosen, list(pool.map(is_found, chosen)))}")
