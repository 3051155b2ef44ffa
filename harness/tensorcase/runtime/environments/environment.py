"""An interpreter that is ready to start, with the variables that it may see."""

import hashlib
import os
import shlex
import site
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensorcase.runtime.environments import alias, gpus
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.recipes import FRAMEWORKS

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
# Where a case asks for more threads, none may spin while another waits for a core: that would count as its own time.
NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE"}
# On some processors older OpenBLAS builds compute wrong results without the OPENBLAS settings.
HARDWARE_SETTINGS = ("CUDA_", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Environment:
    """An interpreter that has a framework, and all that is needed to start a worker in it."""

    framework: str
    version: str | None  # the release that it should hold, if one was asked for
    executable: Path
    variables: Mapping[str, str]
    shims: Sequence[str] = ()
    roots: Sequence[Path] = ()  # its folders in the cache
    own_folders: Sequence[Path] = ()  # those of ours that even a confined worker may write to


def clean_variables(home: Path) -> dict[str, str]:
    """Return the variables that every worker gets. Of the user's own, only those about hardware are among them."""
    variables = {name: value for name, value in os.environ.items() if name.startswith(HARDWARE_SETTINGS)}
    python = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}
    return {
        **variables,
        **ONE_THREAD,
        **NO_SPINNING,
        **python,
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PATH": os.defpath,
    }


def as_it_is(framework: str, interpreter: str) -> Environment:
    """Return the environment of the user's own interpreter. Its home is in the cache, since frameworks write there."""
    home = cache_folder("homes", hashlib.sha256(os.fsencode(interpreter)).hexdigest()[:12])
    variables = clean_variables(home) | gpus.driver_paths()
    variables["PYTHONUSERBASE"] = site.getuserbase() or ""
    return Environment(framework, None, Path(interpreter), variables, own_folders=[home])


def built(framework: str, version: str, base: Path, layer: Path) -> Environment:
    """Return a cached environment. `layer` is the base itself, or a folder of extra packages on top of it."""
    shim = FRAMEWORKS[framework].recipe(version).shim
    paths = gpus.driver_paths() if gpus.seems_present() else {}  # a script may use the GPU whatever --device says
    variables = {**paths, **clean_variables(base / "home"), "PYTHONNOUSERSITE": "1"}
    shims = [shim.why] if shim else []
    return Environment(framework, version, layer / "python", variables, shims, sorted({base, layer}), [base / "home"])


def write_launcher(framework: str, version: str, python: str, base: Path, layer: Path, edition: str = "") -> None:
    """Write `python`, which starts the interpreter with its recipe's settings, for workers and people alike."""
    launcher, seen = layer / "python", alias.as_seen(framework, base)
    lines = alias.linking_lines(base, seen) if seen != base else []
    venv = seen / layer.relative_to(base) / "venv"
    prefix = seen / "conda"
    templates = {**FRAMEWORKS[framework].variables, **FRAMEWORKS[framework].edition(edition).variables}
    settings = {name: text.format(prefix=prefix, python=python) for name, text in templates.items()}
    settings["HOME"] = str(seen / "home")
    lines += [f"export {name}={shlex.quote(text)}" for name, text in settings.items()]
    paths = {"PATH": f"{venv}/bin:{prefix}/bin"}
    if FRAMEWORKS[framework].recipe(version, edition).library_path:
        paths["LD_LIBRARY_PATH"] = f"{prefix}/lib"
    lines += [f'export {name}={shlex.quote(text)}"${{{name}:+:${name}}}"' for name, text in paths.items()]
    lines.append(f'exec {shlex.quote(f"{venv}/bin/python")} "$@"')
    launcher.write_text("\n".join(["#!/bin/sh", *lines, ""]), "utf-8")
    launcher.chmod(0o755)
