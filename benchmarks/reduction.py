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
MOST_SECONDS = float(os.environ.get("SHRINKRAY_SECONDS", "1800"))  # for each script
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
    """Run the whole command, from a copy of the package that has no cases, so that none is a duplicate."""
    package = shutil.copytree(corpus.PACKAGE, folder / "harness/tensorcase")
    (folder / "cases").mkdir()
    options = ["--env", BUGGY, "--out", folder, "--json", folder / "add.json"]
    spent = cost(*COMMAND, "add", script, *options, env={**os.environ, "PYTHONPATH": str(package.parent)})
    case = Path(json.loads((folder / "add.json").read_text())["case"])
    return Reduction(length(reproduction(case.read_text())), spent.seconds)


def by_shrink_ray(script: Path, folder: Path) -> Reduction:
    """Run Shrink Ray with a test that asks the same warm workers as `add` does, and so starts no interpreter."""
    started, path = time.perf_counter(), Path(shutil.copy(script, folder))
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
            is_finished = shrink(folder / "test", path)
            server.shutdown()
    print(path.read_text(), file=sys.stderr)
    return Reduction(length(ast.parse(path.read_text()).body), time.perf_counter() - started, is_finished)


def release(name: str) -> Release:
    with environment(name) as built:
        place = Place(name, str(built.executable), is_searched=True)
    return Release(place, SimpleNamespace(framework="torch", device="cpu"), print)


def shrink(test: Path, script: Path) -> bool:
    """Have Shrink Ray reduce a script in place, and return whether it finished in time."""
    options = ["--no-llm", "--no-history", "--no-restart", "--assume-deterministic", "--ui=basic", "--parallelism=1"]
    command = [os.environ.get("SHRINKRAY", "shrinkray"), *options, "--timeout=30", "--input-type=arg", test, script]
    try:
        subprocess.run(command, stdout=subprocess.DEVNULL, timeout=MOST_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return False
    return True


def both(script: Path) -> tuple[Reduction, Reduction]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        ours, theirs = by_add(script, Path(first)), by_shrink_ray(script, Path(second))
    print(f"{script.stem}: add {ours}, Shrink Ray {theirs}", file=sys.stderr)
    return ours, theirs


def rows():
    ours, theirs = zip(*map(both, sorted((HERE / "long_scripts").glob("*.py"))), strict=True)
    as_short = sum(one.lines <= other.lines for one, other in zip(ours, theirs, strict=True))
    medians = [statistics.median(each.lines for each in side) for side in (ours, theirs)]
    detail = f"medians of {medians[0]:g} and {medians[1]:g} lines"
    yield Row("add: results no longer than Shrink Ray's", as_short, "at least", len(ours), detail, "of 10")
    seconds = [sum(each.seconds for each in side) for side in (ours, theirs)]
    stopped = sum(not each.is_finished for each in theirs)
    detail = f"{seconds[0]:.0f} s and {seconds[1]:.0f} s; Shrink Ray was stopped on {stopped}, at {MOST_SECONDS:g} s"
    yield Row("add: time against Shrink Ray's", seconds[0] / seconds[1], "at most", 1 / 3, detail)
