"""The targets that `--env`, `--matrix`, `--python`, `--with` and `--framework` choose."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from tensorcase.errors import UsageError
from tensorcase.model.source_files import ENTRY
from tensorcase.runtime.environments import cache, environment, gpus, limits, targets
from tensorcase.runtime.environments.names import split_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS, check_framework, matrix_named
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.variables import from_options
from tensorcase.streams import Progress
from tensorcase.system import require_linux


def select(
    progress: Progress,
    *,
    envs: Sequence[str] = (),
    matrix: str | None = None,
    pythons: Sequence[str] = (),
    extras: Sequence[str] = (),
    framework: str | None = None,
    device: str = "cpu",
    variables: Sequence[str] = (),
) -> list[Target]:
    """Return the chosen targets, with every name resolved once. With no choice made, it is the founding matrix."""
    cache.cap()  # like the checks below, it refuses a bad setting before any work is done
    limits.check_memory_setting()
    cache.clear_abandoned_scratch()
    targets.check_extras(extras)
    check_framework(framework)
    gpus.named()
    given = from_options(variables)
    if pythons and extras:
        raise UsageError("--with cannot be combined with --python, which installs nothing. Install the package there.")
    listed = matrix_named(matrix or "founding") if matrix or not (envs or pythons) else []
    names = [name for name in dict.fromkeys([*listed, *envs]) if framework in (split_name(name)[0], None)]
    chosen = [targets.resolve(name, progress, extras=extras, verify=name in envs, device=device) for name in names]
    for number, python in enumerate(pythons, 1):
        chosen += _interpreter_targets(python, "local" if number == 1 else f"local{number}", framework)
    if not chosen:
        raise UsageError(f"none of the chosen environments is one of {framework}")
    return [replace(target, variables=given) for target in chosen]


def _interpreter_targets(python: str, label: str, framework: str | None) -> list[Target]:
    """Return a target for each framework that the user's interpreter has."""
    require_linux("--python")
    found = shutil.which(os.path.expanduser(python))
    if not found:
        raise UsageError(f"--python {python}: no such executable. Name the interpreter itself, as in .venv/bin/python.")
    path = os.path.abspath(found)  # not resolved: a venv's python is a symlink out of the venv
    wanted = [framework] if framework else list(FRAMEWORKS)
    try:
        probe = subprocess.run(
            [path, ENTRY, "runtime.worker.probe", *wanted],
            env=environment.as_it_is(wanted[0], path).variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
        present = msgspec.json.decode(probe.stdout.splitlines()[-1], type=list[str])
    except (OSError, msgspec.DecodeError, ValueError, IndexError, subprocess.SubprocessError):
        raise UsageError(f"--python {python} does not run as Python 3.7 or later") from None
    if not present:
        raise UsageError(f"--python {python} has no {' or '.join(wanted)} installed")
    return [Target(f"{name}-{label}", name, interpreter=path) for name in present]
