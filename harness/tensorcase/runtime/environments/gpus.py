"""The machine's GPUs, as its driver gives them."""

import functools
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.runtime.environments.recipes import CudaBuild
from tensorcase.runtime.worker import driver
from tensorcase.runtime.worker.driver import DriverReport, Gpu

WSL_DEVICE, WSL_LIBRARIES = Path("/dev/dxg"), Path("/usr/lib/wsl/lib")
DEVICES = (Path("/dev/nvidiactl"), WSL_DEVICE)
DRIVER_SECONDS = 120
OPEN = 999  # in a recipe, for a build's newest architecture


def seems_present() -> bool:
    return any(path.exists() for path in DEVICES)


def driver_paths() -> dict[str, str]:
    """Return the variables through which the driver is found. WSL can leave it off the loader's own path."""
    paths = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    if WSL_DEVICE.exists():
        paths["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [paths.get("LD_LIBRARY_PATH"), str(WSL_LIBRARIES)]))
    return paths


@functools.cache
def _ask_driver() -> DriverReport:
    """Ask the driver from a process of its own: once CUDA has started in a process, it cannot in its forks."""
    command = [sys.executable, "-I", "-S", "-B", driver.__file__]
    try:
        done = subprocess.run(
            command, env={**os.environ, **driver_paths()}, capture_output=True, check=True, timeout=DRIVER_SECONDS
        )
    except subprocess.SubprocessError as error:
        raise Broken(f"the NVIDIA driver did not answer: {error}") from None
    return msgspec.json.decode(done.stdout.splitlines()[-1], type=DriverReport)


def visible() -> list[Gpu]:
    return _ask_driver().gpus


def require() -> None:
    """Raise NotRun if this machine has no GPU, which spares it gigabytes of downloads."""
    if not visible():
        raise NotRun(f"this machine has no CUDA device: {_ask_driver().why_none}")


def named() -> Gpu | None:
    """Return the GPU that TENSORCASE_GPU names: that of another machine, for which builds are to be chosen here."""
    if not (text := os.environ.get("TENSORCASE_GPU")):
        return None
    if not (found := re.fullmatch(r"(?:sm_?)?(\d{1,2})\.?(\d)", text)):
        raise UsageError(f"TENSORCASE_GPU is {text!r}, but should be an architecture, as in sm_80")
    return Gpu("the GPU of TENSORCASE_GPU", int(found[1] + found[2]))


def to_build_for() -> Gpu | None:
    return named() or next(iter(visible()), None)


def suits(build: CudaBuild) -> bool:
    """Whether a build runs on the GPU that builds are chosen for. With no GPU, any build will do."""
    gpu = to_build_for()
    if gpu is None:
        return True
    # A driver runs every toolkit up to its own major version.
    driver_runs_it = gpu.cuda is None or float(build.toolkit or 0) < gpu.cuda + 1
    return driver_runs_it and _has_kernels(build, gpu)


def _has_kernels(build: CudaBuild, gpu: Gpu) -> bool:
    return build.gpus[0] <= gpu.architecture <= build.gpus[1]


def mismatch(release: str, builds: Sequence[CudaBuild]) -> str:
    """Say why none of a release's builds can be had for this GPU."""
    gpu, known = to_build_for(), [each for each in builds if each.toolkit]
    assert gpu is not None
    if unpublished := [each.edition for each in known if suits(each)]:
        return f"{release} needs a {' or '.join(unpublished)} build for {gpu}, and its project lists none"
    if toolkits := [float(str(each.toolkit)) for each in known if _has_kernels(each, gpu)]:
        return f"{release} needs CUDA {min(toolkits)} for {gpu}, but the driver stops at CUDA {gpu.cuda}"
    oldest, newest = min(each.gpus[0] for each in known), max(each.gpus[1] for each in known)
    span = f"sm_{oldest} and later" if newest == OPEN else f"sm_{oldest} to sm_{newest}"
    return f"{release} is built for {span}, and has no kernels for {gpu}"


def alike() -> list[int]:
    """Return the positions of the GPUs on which a build for the first one runs as well."""
    return [number for number, gpu in enumerate(visible()) if gpu.architecture == visible()[0].architecture]


def turn(slot: int) -> Mapping[str, str]:
    """Return the variables that give this slot's worker a GPU of its own as its first.

    The others stay visible, for a case that needs two.
    """
    if len(alike()) < 2:
        return {}
    given = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = [name.strip() for name in given.split(",")] if given else list(map(str, range(len(visible()))))
    names = names[: len(visible())]
    first = alike()[slot % len(alike())]
    return {"CUDA_VISIBLE_DEVICES": ",".join(names[first:] + names[:first])}
