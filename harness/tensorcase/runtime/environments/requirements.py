"""What uv is asked to install for a release."""

import os
import re

from tensorcase.errors import Broken, NotRun
from tensorcase.runtime.environments import releases
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.releases import Release
from tensorcase.streams import Progress


def of(release: Release, progress: Progress) -> list[str]:
    """Return the requirements of the release, of its recipe, and of each framework that it builds on."""
    framework = FRAMEWORKS[release.framework]
    lines = [_pin(release, str(release.python), progress), *framework.recipe(release.version).pip]
    for name in framework.builds_on:
        if named := re.search(rf"{name}(\d[\d.]*)", release.local):  # as in +cuda12.1.torch2.2.0
            base = _base(name, named[1], release.edition)
            lines += [_pin(base, str(release.python), progress, for_cpu=not release.edition)]
            lines += FRAMEWORKS[name].recipe(base.version).pip
    return lines


def _base(name: str, version: str, edition: str) -> Release:
    """Return the release that an extension builds on, in the edition for its CUDA, since it refuses any other."""
    plain = [f"cu{each.toolkit}".replace(".", "") for each in FRAMEWORKS[name].cuda_builds(version) if not each.edition]
    if edition and edition not in plain:
        return releases.find(name, version, edition)
    return Release(name, version, FRAMEWORKS[name].distributions[0])


def _pin(release: Release, python: str, progress: Progress, *, for_cpu: bool = True) -> str:
    """Return the requirement for exactly this release.

    A build from the project's own site goes by its address, so that all else still comes from the package index.
    """
    framework = FRAMEWORKS[release.framework]
    wants_cpu = "cpu" in framework.editions and os.environ.get(framework.backend_variable) == "cpu"
    if for_cpu and wants_cpu and not release.edition:
        try:
            cpu_release = releases.find(release.framework, release.version, "cpu")
            return f"{release.distribution} @ {_wheel(cpu_release, python)}"
        except (Broken, NotRun) as reason:
            progress(f"{release.name}: using the package index's build, not the one for the CPU alone: {reason}")
    if release.wheels or release.edition.startswith("cu1"):
        return f"{release.distribution} @ {_wheel(release, python)}"
    return f"{release.distribution}=={release.version}"


def _wheel(release: Release, python: str) -> str:
    if python not in release.wheels:
        raise NotRun(f"{release.name} has no build for Python {python} on {releases.PLATFORM}")
    return release.wheels[python]
