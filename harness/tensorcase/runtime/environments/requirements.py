"""What uv is asked to install for a release."""

import os
import re
from collections.abc import Callable

from tensorcase.errors import Broken, NotRun
from tensorcase.runtime.environments import releases
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.releases import Release


def of(release: Release, progress: Callable[[str], None]) -> list[str]:
    framework = FRAMEWORKS[release.framework]
    lines = [_pin(release, str(release.python), progress), *framework.recipe(release.version).pip]
    for name in framework.builds_on:
        if named := re.search(rf"{name}(\d[\d.]*)", release.local):  # as in +cuda12.1.torch2.2.0
            base = _base(name, named[1], release.edition)
            lines += [_pin(base, str(release.python), progress, for_cpu=not release.edition)]
            lines += FRAMEWORKS[name].recipe(base.version).pip
    return lines


def _base(name: str, version: str, edition: str) -> Release:
    """An extension refuses a base that was built for another CUDA than its own."""
    plain = [f"cu{each.toolkit}".replace(".", "") for each in FRAMEWORKS[name].cuda_builds(version) if not each.edition]
    if edition and edition not in plain:
        return releases.find(name, version, edition)
    return Release(name, version, FRAMEWORKS[name].distributions[0], None, None, False)


def _pin(release: Release, python: str, progress: Callable[[str], None], *, for_cpu: bool = True) -> str:
    """A build from the project's own site goes by its address, so that all else still comes from the package index."""
    framework = FRAMEWORKS[release.framework]
    wants_cpu = "cpu" in framework.editions and os.environ.get(framework.backend_variable) == "cpu"
    if for_cpu and wants_cpu and not release.edition:
        try:
            return (
                f"{release.distribution} @ {_wheel(releases.find(release.framework, release.version, 'cpu'), python)}"
            )
        except (Broken, NotRun) as reason:
            progress(f"{release.name}: using the package index's build, not the one for the CPU alone: {reason}")
    if release.wheels or release.edition.startswith("cu1"):
        return f"{release.distribution} @ {_wheel(release, python)}"
    return f"{release.distribution}=={release.version}"


def _wheel(release: Release, python: str) -> str:
    if python not in release.wheels:
        raise NotRun(f"{release.name} has no build for Python {python} on {releases.PLATFORM}")
    return release.wheels[python]
