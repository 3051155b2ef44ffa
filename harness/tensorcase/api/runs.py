"""`tensorcase.run` and `tensorcase.sweep`. Each starts the command, whose pytest must not meet the caller's own."""

import json
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from tensorcase.api import arguments
from tensorcase.api.arguments import Names, Paths, listed
from tensorcase.api.results import Finding, Finished, Run, Sweep
from tensorcase.errors import Broken, UsageError
from tensorcase.report.documents import RunResults, SweepResults

MOST_ERROR = 4000


def run(
    *cases: arguments.Path,
    env: Names = (),
    matrix: str | None = None,
    python: Paths = (),
    packages: Names = (),
    framework: str | None = None,
    device: str = "cpu",
    variables: Mapping[str, str] | None = None,
    timeout: float | None = None,
    processes: int | None = None,
    record: bool = False,
    catalogue: Paths = (),
) -> Run:
    """Run cases, findings or scripts, as `tensorcase run` does. `packages` is its --with."""
    options = _choice(env, matrix, python, packages, framework, device, variables, timeout, processes, record)
    options += _options({"catalogue": listed(catalogue)})
    finished = _finish(["run", *options], listed(cases))
    results = msgspec.convert(finished.document, RunResults).results
    return Run(finished.status, finished.summary, finished.document, results)


def sweep(
    *,
    op: Names = (),
    mode: Names = (),
    budget: float | None = None,
    checks: int | None = None,
    first_finding: bool = False,
    seed: int = 0,
    fresh: bool = False,
    replay: bool = False,
    save: arguments.Path | None = None,
    operators: arguments.Path | None = None,
    against: str | None = None,
    env: Names = (),
    matrix: str | None = None,
    python: Paths = (),
    packages: Names = (),
    framework: str | None = None,
    device: str = "cpu",
    variables: Mapping[str, str] | None = None,
    timeout: float | None = None,
    processes: int | None = None,
    record: bool = False,
) -> Sweep:
    """Search operators for bugs, as `tensorcase sweep` does. `packages` is its --with."""
    options = _choice(env, matrix, python, packages, framework, device, variables, timeout, processes, record)
    options += _options({"op": listed(op), "mode": listed(mode), "budget": budget, "seed": seed})
    options += _options({"checks": checks, "first-finding": first_finding, "fresh": fresh, "replay": replay})
    options += _options(
        {"save": save and listed(save), "operators": operators and listed(operators), "against": against}
    )
    finished = _finish(["sweep", *options])
    results = msgspec.convert(finished.document, SweepResults)
    found, gone = msgspec.convert([results.findings, results.gone], list[list[Finding]], from_attributes=True)
    return Sweep(finished.status, finished.summary, finished.document, results.checks, found, gone)


def _choice(
    env: Names,
    matrix: str | None,
    python: Paths,
    packages: Names,
    framework: str | None,
    device: str,
    variables: Mapping[str, str] | None,
    timeout: float | None,
    processes: int | None,
    record: bool,
) -> list[str]:
    settings = [f"{name}={value}" for name, value in (variables or {}).items()]
    given = {"env": listed(env), "matrix": matrix, "python": listed(python), "with": listed(packages)}
    more = {"framework": framework, "device": device, "variable": settings, "timeout": timeout, "record": record}
    return _options(given | more) + ([] if processes is None else ["-n", str(processes)])


def _options(given: Mapping[str, object]) -> list[str]:
    values = [(name, each) for name, value in given.items() for each in (value if isinstance(value, list) else [value])]
    return [
        f"--{name}" if each is True else f"--{name}={each}"
        for name, each in values
        if each is not None and each is not False
    ]


def _finish(words: Sequence[str], positional: Sequence[str] = ()) -> Finished:
    """Run a command to its end, and raise if it was refused or did not finish.

    -P keeps a file of the caller's folder, such as a `tensorcase.py`, from being imported in our place.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        command = [sys.executable, "-P", "-m", "tensorcase", *words, f"--json={path}", "--", *positional]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True, errors="replace"
        ) as process:
            try:
                out, err = process.communicate()
            except BaseException:
                process.send_signal(signal.SIGTERM)  # it stops its workers, and leaves the cache whole
                process.communicate()
                raise
        document = json.loads(path.read_bytes()) if path.exists() else None
    if process.returncode == 2:
        raise UsageError(re.split(r"(?m)^[Ee]rror: ", err)[-1].strip() or out.strip())
    if not (document and document["complete"]) or "tensorcase itself failed" in err:
        raise Broken(f"`tensorcase {words[0]}` did not finish (status {process.returncode}):\n{err[-MOST_ERROR:]}")
    return Finished(process.returncode, out.strip(), document)
