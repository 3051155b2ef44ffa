"""`add` beside Shrink Ray, on the scripts of long_scripts/. docs/add.md has the method.

Shrink Ray needs Python 3.12, so it is installed apart, and SHRINKRAY names its command.
"""

import ast
import json
import os
import shutil
import socketserver
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from measuring import COMMAND, HERE, Row, cost, environment
from tensorcase.commands.add.messages import Place
from tensorcase.commands.add.trials import Release
from tensorcase.known_bugs.cases import corpus
from tensorcase.known_bugs.posted import edits, snippets

BUGGY, RIGHT = "torch-1.12.1", "torch-2.4.1"
PATIENCE = float(os.environ.get("SHRINKRAY_PATIENCE", "3"))  # it is stopped after so many times what `add` took
TRIAL_SECONDS = 5
TEST = """#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/{port}
realpath "$1" >&3
read -r status <&3
exit "$status"
"""


class Reduction(NamedTuple):
    """What one reducer made of one script."""

    lines: int
    seconds: float
    is_finished: bool = True


def length(body: list[ast.stmt]) -> int:
    """Return the lines of some statements, written one to a line."""
    return sum(map(bool, ast.unparse(ast.Module(body, [])).splitlines()))


def reproduction(case: str) -> list[ast.stmt]:
    """Return the statements that a case's trigger runs, without its control and the frame around the two."""
    tree = ast.parse(case)
    flags = [each for each in ast.walk(tree) if isinstance(each, ast.If) and ast.unparse(each.test) == "is_trigger"]
    edits.apply(tree, {each: each.body for each in flags})
    functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    trigger = (functions.pop("run", None) or functions["trigger"]).body
    others = [each for each in tree.body[1:-1] if getattr(each, "name", "") not in ("run", "trigger", "control")]
    return [*others, *(trigger[0].body if isinstance(trigger[0], ast.Try) else trigger)]


def by_add(script: Path, folder: Path) -> Reduction:
    """Run the whole command, from a copy of the package that has no case of torch, so that none is a duplicate."""
    package = shutil.copytree(corpus.PACKAGE, folder / "harness/tensorcase")
    shutil.copytree(corpus.ROOT, folder / "cases", ignore=shutil.ignore_patterns("torch"))
    options = ["--env", BUGGY, "--out", folder, "--json", folder / "add.json"]
    spent = cost(*COMMAND, "add", script, *options, env={**os.environ, "PYTHONPATH": str(package.parent)})
    case = Path(json.loads((folder / "add.json").read_text())["case"])
    return Reduction(length(reproduction(case.read_text())), spent.seconds)


def by_shrink_ray(script: Path, folder: Path, seconds: float) -> Reduction:
    """Run Shrink Ray with a test that asks the same warm workers as `add` does, and so starts no interpreter."""
    started, path = time.perf_counter(), folder / script.name
    path.write_text(script.read_text().replace("from __future__ import annotations\n", ""))  # a trial is seeded first
    with chdir(folder), closing((buggy := release(BUGGY)).session), closing((right := release(RIGHT)).session):
        symptom = buggy.run(path.read_text(), 60).symptom

        class Judge(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                with suppress(OSError):  # it has given up on this test
                    source = Path(self.rfile.readline().decode().strip()).read_text(errors="replace")
                    fails = snippets.parsed(source) and buggy.run(source, TRIAL_SECONDS).symptom == symptom
                    self.wfile.write(b"0\n" if fails and right.run(source, TRIAL_SECONDS).passed else b"1\n")

        with socketserver.TCPServer(("127.0.0.1", 0), Judge) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            (folder / "test").write_text(TEST.format(port=server.server_address[1]))
            (folder / "test").chmod(0o755)
            is_finished = shrink(folder / "test", path, seconds)
            server.shutdown()
    return Reduction(length(ast.parse(path.read_text()).body), time.perf_counter() - started, is_finished)


def release(name: str) -> Release:
    with environment(name) as built:
        place = Place(name, str(built.executable), is_searched=True)
    return Release(place, SimpleNamespace(framework="torch", device="cpu"), print)


def shrink(test: Path, script: Path, seconds: float) -> bool:
    """Have Shrink Ray reduce a script in place, and return whether it finished in time."""
    options = ["--no-llm", "--no-history", "--no-restart", "--assume-deterministic", "--ui=basic", "--parallelism=1"]
    command = [os.environ.get("SHRINKRAY", "shrinkray"), *options, "--timeout=30", "--input-type=arg", test, script]
    try:
        subprocess.run(command, capture_output=True, timeout=seconds, check=True)
    except subprocess.TimeoutExpired:
        return False
    return True


def both(script: Path) -> tuple[Reduction, Reduction]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        ours = by_add(script, Path(first))
        theirs = by_shrink_ray(script, Path(second), PATIENCE * ours.seconds)
    print(f"{script.stem}: add {ours}, Shrink Ray {theirs}", file=sys.stderr)
    return ours, theirs


def rows():
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        pairs = list(pool.map(both, sorted((HERE / "long_scripts").glob("*.py"))))
    lines = [statistics.median(each.lines for each in side) for side in zip(*pairs, strict=True)]
    seconds = [statistics.median(each.seconds for each in side) for side in zip(*pairs, strict=True)]
    as_short = sum(ours.lines <= theirs.lines for ours, theirs in pairs)
    stopped = sum(not theirs.is_finished for _, theirs in pairs)
    detail = f"medians of {lines[0]:g} and {lines[1]:g} lines; Shrink Ray was stopped on {stopped}"
    yield Row("add: results no longer than Shrink Ray's", as_short, "at least", len(pairs), detail, "scripts")
    quicker = sum(3 * ours.seconds <= theirs.seconds for ours, theirs in pairs)
    detail = f"medians of {seconds[0]:.0f} s and {seconds[1]:.0f} s"
    yield Row("add: in a third of Shrink Ray's time", quicker, "at least", len(pairs), detail, "scripts")
