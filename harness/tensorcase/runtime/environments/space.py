"""The disk that a build needs: working it out, saying it, and making room."""

import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tensorcase.errors import Broken
from tensorcase.files import readable_size
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.lock_file import Download
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.releases import Release
from tensorcase.streams import Brief, Detail, Progress

# Bytes on disk per byte downloaded.
CONDA_GROWTH = 4.0
WHEEL_GROWTH = 2.4
CPU_ONLY_GIGABYTES = 1.5  # the recipes' figures are for builds with CUDA


def reserve(
    release: Release, packages: Mapping[str, int], files: Mapping[str, Download], root: Path, progress: Progress
) -> None:
    """Say what a build will download, and make room for it. Raises Broken if the disk is too small.

    `packages` has the size of each conda package, and `files` the download of each Python package.
    """
    with ThreadPoolExecutor(8) as pool:
        wheels = dict(zip(files, pool.map(_size, files.values()), strict=True))
    conda_bytes = sum(packages.values())
    wheel_bytes = sum(size or 0 for size in wheels.values())
    needed = at_least = conda_bytes * CONDA_GROWTH + wheel_bytes * WHEEL_GROWTH
    size, download = readable_size(wheel_bytes), readable_size(conda_bytes + wheel_bytes)
    if None in wheels.values():
        size, download = "size not given by the index", "its wheels"
        needed = max(needed, _guess(release, files))

    largest = sorted(wheels, key=lambda name: (name != release.distribution, -(wheels[name] or 0)))
    names = ", ".join(largest[:3]) + (f" and {len(largest) - 3} more" if len(largest) > 3 else "")
    progress(Detail(f"{release.name}: will download {names} ({size}),"))
    conda = f"{len(packages)} conda packages ({readable_size(conda_bytes)})"
    progress(Detail(f"{release.name}:   and Python {release.python} in {conda}"))

    cache.make_room(release.name, max(at_least, min(needed, cache.cap())), progress)  # a guess refuses nothing
    free = shutil.disk_usage(root).free
    space = f"needs about {readable_size(needed)} of disk; {readable_size(free)} is free"
    if needed > free:
        raise Broken(f"it {space} in {cache_folder()}. {cache.ADVICE_WHEN_FULL}")
    progress(Detail(f"{release.name}: {space}"))
    then = ", then compiling it" if FRAMEWORKS[release.framework].compiles else ""
    progress(Brief(f"{release.name}: downloading {download} for {readable_size(needed)} on disk{then}"))


def _size(file: Download) -> int | None:
    from tensorcase.runtime.environments import index

    return file.size or (index.size(file.location) if file.location else None)


def _guess(release: Release, files: Mapping[str, Download]) -> float:
    """Return the bytes that the recipe expects the build to need, for when a download's size is unknown."""
    if any(mark in file.location for file in files.values() for mark in ("+cpu-", "%2Bcpu-")):
        return 1e9 * CPU_ONLY_GIGABYTES
    return 1e9 * FRAMEWORKS[release.framework].recipe(release.version).gigabytes
