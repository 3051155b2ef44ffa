"""Running the command as a user does, and writing cases for it."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "tensorcase"]
TORCH = "torch-1.2.0"  # the quickest to import, and the oldest Python
# With k2-1.14, these are the only releases that a test may use unless it is marked `extended`.
SMALL_TORCH, SMALL_PADDLE = "torch-1.12.1", "paddle-2.6.2"
NEWEST = {name: f"{name}-latest" for name in ("torch", "paddle", "k2", "jittor")}
SYMPTOM = 'symptom = { outcome = "exception", type = "ValueError", patterns = ["the bug"] }'
BUG = "raise ValueError('the bug')"
UNTIL_A_FINDING = ["--first-finding", "--budget", 300, "-n", 1]

# A file that declares one operator, and two bodies for it.
MINE = """\
    # /// script
    # dependencies = ["torch"]
    # [tool.tensorcase.operators.mine]
    # arguments = "x=real(n, grad=False)"
    # call = "mine(x)"
    # dtypes = ["float32"]
    # ///
""".replace("    #", "#")
BUGGY = "def mine(x):\n    return x + (not x.is_contiguous())\n"
MENDED = "def mine(x):\n    return x + 0\n"


def extended(*values, **options):
    """A test's parameters that run only with --all."""
    return pytest.param(*values, marks=pytest.mark.extended, **options)


@dataclass
class Run:
    status: int
    out: str
    err: str
    document: dict | None = None

    @property
    def results(self):
        return self.document["results"]

    @property
    def result(self):
        (only,) = self.results
        return only

    @property
    def verdicts(self):
        return {result["case"]: result["verdict"] for result in self.results}


def call(*command, cwd=None, **variables):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True, input=""
    )
    return Run(done.returncode, done.stdout, done.stderr)


def tensorcase(*arguments, **options):
    return call(*COMMAND, *arguments, **options)


def with_json(*command, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        done = call(*command, f"--json={path}", **options)
        assert path.exists(), done.out + done.err
        done.document = json.loads(path.read_text())
    return done


def run(*arguments, **options):
    return with_json(*COMMAND, "run", *arguments, **options)


def sweep(*arguments, **options):
    return with_json(*COMMAND, "sweep", *arguments, **options)


def at_most(checks):
    """Options for a sweep that makes the same checks on any machine, however slow and however many its cores."""
    return ["--checks", checks, "--budget", 900, "-n", 1]


@functools.cache
def with_tensorcase(env):
    """The words that start an interpreter which has both that release and this checkout."""
    built = tensorcase("env", "build", env, "--with", f"tensorcase @ {CHECKOUT.as_uri()}")
    assert built.status == 0, built.out + built.err
    return ["env", f"PYTHONPATH={CHECKOUT / 'harness'}", built.out.splitlines()[-1].strip()]


def pytest_command(*arguments):
    return [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q", *arguments]


def case_text(*, trigger=BUG, control="pass", fields=SYMPTOM, top="", dependencies='["torch"]'):
    header = ["/// script", f"dependencies = {dependencies}", "", "[tool.tensorcase]", *fields.splitlines(), "///"]
    functions = [
        f"def {name}(device):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        for name, body in (("trigger", trigger), ("control", control))
    ]
    return "\n".join([*(f"# {line}".rstrip() for line in header), top, *functions])


def write_case(folder, name="case", **parts):
    path = folder / f"{name}.py"
    path.write_text(case_text(**parts))
    return path


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
