"""A row of the benchmark, and the cost of one command."""

import json
import operator
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tensorcase.runtime.environments.provider import provide
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Session

COMMAND = [sys.executable, "-m", "tensorcase"]
HERE = Path(__file__).resolve().parent
BASELINE = "5897e04"  # the first release
RELATIONS = {"at least": operator.ge, "over": operator.gt, "at most": operator.le, "under": operator.lt}


@dataclass(frozen=True)
class Row:
    work: str
    figure: float
    relation: str
    target: float
    detail: str
    unit: str = "x"

    @property
    def met(self) -> bool:
        return RELATIONS[self.relation](self.figure, self.target)

    def __str__(self) -> str:
        figure, target = f"{self.figure:.3g} {self.unit}", f"{self.relation} {self.target:g} {self.unit}"
        return f"{self.work:50}{figure:>9}  {target:18}{'met' if self.met else 'MISSED'}\n    {self.detail}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with all its descendants
    megabytes: float  # the peak of the command's own process
    output: str


def cost(*command: object, allowed: tuple[int, ...] | None = (0,), one_core: bool = False, **options: object) -> Cost:
    """`allowed` are the exit statuses with which the measurement counts; None for any."""
    pinning = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] * one_core
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen([*pinning, *map(str, command)], stdout=log, stderr=log, **options)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(min(0.1, 0.001 + (time.perf_counter() - started) / 200))
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if allowed is not None and process.returncode not in allowed:
        raise SystemExit(f"error: {command} exited with {process.returncode}:\n{output[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak * 1024 / 1e6, output)


def swept(out: Path, *options: object, **settings: object) -> tuple[Cost, dict]:
    """A sweep and its results. One that did not look enough counts, but a broken one does not."""
    spent = cost(*COMMAND, "sweep", "--json", out, *options, allowed=(0, 1, 3), **settings)
    document = json.loads(out.read_bytes())
    if broken := document["environments"][0]["broken"]:
        raise SystemExit(f"error: the sweep is broken: {broken}")
    return spent, document


@contextmanager
def environment(name: str, *extras: str):
    """Built, healthy and warm, with the variables that a worker would get."""

    def tell(line: str) -> None:
        print(line, file=sys.stderr)

    (target,) = select(tell, envs=[name], extras=extras)
    with closing(Session(target, "cpu", tell)) as session:
        session.start()
    with provide(target, lambda built: None, tell) as provided:
        yield provided


@contextmanager
def released():
    """A checkout of the first release."""
    with tempfile.TemporaryDirectory() as name:
        subprocess.run(["git", "clone", "-q", HERE.parent, name], check=True)
        subprocess.run(["git", "-C", name, "checkout", "-q", BASELINE], check=True)
        yield Path(name)
