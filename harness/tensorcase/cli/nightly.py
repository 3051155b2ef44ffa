"""`python -m tensorcase.cli.nightly`: the nightly job, whole on one machine or in its parts on a CI's many."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tensorcase import frameworks, signals
from tensorcase.cli.entry_point import start
from tensorcase.cli.options import Device, Envs, Matrix
from tensorcase.commands.report import report
from tensorcase.errors import UsageError
from tensorcase.model.modes import MODES
from tensorcase.report.night import Shard
from tensorcase.runtime.environments.names import MOVING, split_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS, matrix_named
from tensorcase.runtime.guard import guarded
from tensorcase.system import require_linux

COMPILING_FACTOR = 3  # a framework that compiles each kernel needs this much longer to reach its operators
IN_MODE = "-sweep"  # ends the kind of a sweep that is not the eager one

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


class Step(StrEnum):
    """The part of a nightly run to do: all of it, or one step of a CI workflow."""

    ALL = "all"
    LIST = "list"
    LIST_MODES = "list-modes"
    RUN = "run"
    MERGE = "merge"


def shards(envs: Sequence[str], device: str, *, sweeps: bool, modes: Sequence[str] = ("eager",)) -> list[Shard]:
    """A fixed release's findings do not change overnight, so only those that move on are swept."""
    planned = []
    for env in envs:
        framework, release = split_name(env)
        is_swept = sweeps and release in MOVING
        kinds = ["run", "sweep"][: 1 + is_swept] if {"eager", "all"} & set(modes) else []
        supported = frameworks.adapter_class(framework).emitter_class.modes if is_swept else {}
        able = [mode for mode in MODES if mode in supported and (device != "cpu" or supported[mode].on_cpu)]
        kinds += [mode + IN_MODE for mode in able if {mode, "all"} & set(modes)]
        planned += [Shard(env, device, kind) for kind in kinds]
    return planned


def _mode(shard: Shard) -> str:
    return shard.kind.removesuffix(IN_MODE) if shard.kind.endswith(IN_MODE) else "eager"


def _listed(text: str, option: str) -> list[str]:
    with suppress(ValueError):
        if isinstance(names := json.loads(text), list):
            return list(map(str, names))
    raise UsageError(f'{option} is {text!r}, but should be a JSON list, as in ["torch-latest"]')


@app.command()
def nightly(
    cases: Annotated[list[str] | None, typer.Argument(metavar="CASE_OR_PATH", help="Default: all.")] = None,
    env: Envs = None,
    matrix: Matrix = None,
    device: Device = "cpu",
    cpu_envs: Annotated[str, typer.Option(help="As --env, but a JSON list.")] = "[]",
    gpu_envs: Annotated[str, typer.Option(help="Further environments to run on cuda, as a JSON list.")] = "[]",
    budget: Annotated[float, typer.Option(min=0, help="Seconds for each sweep; 0 for none.")] = 600,
    modes: Annotated[
        str, typer.Option(help="To sweep in, separated by commas, or all. The cases run with eager.")
    ] = "eager",
    out: Annotated[Path, typer.Option(help="Holds results/, and site/, which is also the night before.")] = Path(
        "nightly"
    ),
    step: Annotated[
        Step, typer.Option(help="list and list-modes print the jobs as JSON; run and merge are the halves.")
    ] = Step.ALL,
) -> None:
    """Run the cases, sweep the newest releases with tonight's seed, and report what changed since the last night."""
    named = [*(env or ()), *_listed(cpu_envs, "--cpu-envs")]
    envs = list(dict.fromkeys([*(matrix_named(matrix or "nightly") if matrix or not named else ()), *named]))
    on_gpu = _listed(gpu_envs, "--gpu-envs")
    chosen = modes.replace(",", " ").split()
    if unknown := [mode for mode in chosen or [modes] if mode not in (*MODES, "all")]:
        raise UsageError(f"--modes {unknown[0]}: there is no such mode. Choose from {', '.join(MODES)} and all.")
    planned = shards(envs, device, sweeps=budget > 0, modes=chosen) + shards(on_gpu, "cuda", sweeps=budget > 0)
    in_modes = [shard for shard in planned if _mode(shard) != "eager"]
    if step in (Step.LIST, Step.LIST_MODES):
        print(json.dumps(envs if step == Step.LIST else [f"{shard.env} {_mode(shard)}" for shard in in_modes]))
        return
    results, site = out / "results", out / "site"
    if step != Step.MERGE:
        require_linux("a night's run")
        _clear(results, planned)
        statuses = [_run(shard, cases or [], budget, results) for shard in planned]
        if step == Step.RUN:  # whether a verdict is news is for the merge to say
            raise typer.Exit(max((status for status in statuses if status != 1), default=0))
    arrived = [path for path in (_file(results, shard) for shard in planned) if path.exists()]
    # The modes of an environment are one sweep in the report, so only one that sent nothing is named.
    expected = [shard for shard in planned if shard not in in_modes or _file(results, shard) not in arrived]
    status = report(arrived, [], expected, site)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with (site / "summary.md").open("rb") as source, open(summary, "ab") as target:
            shutil.copyfileobj(source, target)
    raise typer.Exit(status)


def _file(results: Path, shard: Shard) -> Path:
    return results / f"{'-'.join(shard)}.json"


def _clear(results: Path, planned: Sequence[Shard]) -> None:
    """A shard that dies tonight must show as missing, not as last night's."""
    for shard in planned:
        _file(results, shard).unlink(missing_ok=True)


def _run(shard: Shard, cases: Sequence[str], budget: float, results: Path) -> int:
    """In a process of its own, so that one shard's death is not the night's."""
    name, mode = "run" if shard.kind == "run" else "sweep", _mode(shard)
    command = [sys.executable, "-m", "tensorcase", name, "--env", shard.env, "--device", shard.device]
    command += ["--json", str(_file(results, shard))]
    if name == "sweep":
        budget *= COMPILING_FACTOR if FRAMEWORKS[shard.framework].compiles else 1
        budget *= 1 if mode == "eager" else MODES[mode].share
        command += ["--mode", mode, "--budget", str(budget), "--seed", f"{datetime.now(UTC):%Y%m%d}"]
    else:
        command.append("--verbose")
    with guarded([*command, "--", *(cases if shard.kind == "run" else ())], stderr=subprocess.STDOUT) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.terminate()  # so that it writes what it has
            with suppress(subprocess.TimeoutExpired):
                process.wait(2 * signals.CLEARING_UP_SECONDS)
            raise
    if status == 2:
        raise UsageError(f"{shard} was refused, for the reason above")
    return status


if __name__ == "__main__":
    start(app, "tox -e nightly --")
