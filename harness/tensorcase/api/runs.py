"""`tensorcase.run`, `sweep`, `audit` and `compare`. Each starts its command, to keep it from the caller's pytest."""

import json
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from tensorcase.api import arguments
from tensorcase.api.arguments import Names, Paths, listed
from tensorcase.api.results import Audit, Comparison, Finding, Finished, Run, Sweep
from tensorcase.errors import Broken, UsageError
from tensorcase.report.documents import (
    AuditResults,
    CallDifference,
    CaseDifference,
    CompareResults,
    RunResults,
    SweepResults,
)

MOST_ERROR = 4000
OUR_FAULT = "tensorcase itself failed"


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


def audit(
    script: arguments.Path | None = None,
    *args: arguments.Path,
    module: str | None = None,
    env: str | None = None,
    python: arguments.Path | None = None,
    packages: Names = (),
    framework: str | None = None,
    budget: float | None = None,
    timeout: float | None = None,
    save: arguments.Path | None = None,
    save_values: bool = False,
) -> Audit:
    """Judge the calls of a program, as `tensorcase audit` does. With `module`, `script` is its first argument."""
    options = _options({"env": env, "python": python and listed(python), "with": listed(packages)})
    options += _options({"framework": framework, "budget": budget, "timeout": timeout})
    options += _options({"save": save and listed(save), "save-values": save_values})
    options += [] if module is None else ["-m", module]
    finished, stderr = _start(["audit", *options], listed(args if script is None else [script, *args]))
    results = msgspec.convert(finished.document, AuditResults) if finished.document else None
    has_ended = finished.status in (0, 1, 3) and "fault" not in finished.document
    if not (results and has_ended and isinstance(results.program, int)):
        raise _broken("audit", finished.status, f"{stderr}\n{finished.summary}")
    return Audit(
        finished.status,
        finished.summary,
        finished.document,
        findings=results.findings,
        warnings=results.warnings,
        unchecked=results.unchecked,
        share_checked=results.share_checked or 0.0,
        program=results.program,
        stderr=stderr,
    )


def compare(
    script: arguments.Path | None = None,
    other_script: arguments.Path | None = None,
    *,
    env: Names = (),
    python: Paths = (),
    device: Names = (),
    args: Paths = (),
    module: str | None = None,
    packages: Names = (),
    framework: str | None = None,
    timeout: float | None = None,
    save: arguments.Path | None = None,
    catalogue: Paths = (),
) -> Comparison:
    """Compare two sides, as `tensorcase compare` does. Of one `env` and one `python`, `env` is the first side."""
    scripts = [str(Path(each).absolute()) for each in (script, other_script) if each is not None]
    options = _options({"env": listed(env), "python": listed(python), "device": listed(device)})
    options += _options({"with": listed(packages), "framework": framework, "timeout": timeout})
    options += _options({"save": save and listed(save), "catalogue": listed(catalogue)})
    options += [] if module is None else ["-m", module]
    finished, stderr = _start(["compare", *scripts, *options], listed(args))
    if not finished.summary or finished.status not in (0, 1, 3) or "fault" in finished.document:
        raise _broken("compare", finished.status, f"{stderr}\n{finished.summary}")
    results = msgspec.convert(finished.document, CompareResults)
    kind: Any = CallDifference if scripts or module else CaseDifference
    differences = msgspec.convert(results.differences, list[kind])
    counts = results.compared, results.share_compared
    return Comparison(finished.status, finished.summary, finished.document, differences, *counts, results.notes)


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
    """Run a command to its end, and raise if it was refused or did not finish."""
    finished, stderr = _start(words, positional)
    if not finished.document.get("complete") or OUR_FAULT in stderr:
        raise _broken(words[0], finished.status, stderr)
    return finished


def _broken(command: str, status: int, printed: str) -> Broken:
    return Broken(f"`tensorcase {command}` did not finish (status {status}):\n{printed[-MOST_ERROR:]}")


def _start(words: Sequence[str], positional: Sequence[str]) -> tuple[Finished, str]:
    """Run a command until it exits, and return that with its standard error. Raises if it was refused.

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
        document = json.loads(path.read_bytes()) if path.exists() else {}
    if process.returncode == 2:
        raise UsageError(re.split(r"(?m)^[Ee]rror: ", err)[-1].strip() or out.strip())
    return Finished(process.returncode, out.strip(), document), err
