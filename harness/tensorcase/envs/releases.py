"""A framework's published releases, and how each can be installed on this platform."""

import bisect
import functools
import platform
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from packaging import tags
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tensorcase.envs.recipes import FRAMEWORKS, Framework
from tensorcase.envs.versions import public as public
from tensorcase.errors import Broken, NotRun, UsageError

if TYPE_CHECKING:
    from tensorcase.envs.index import File

PLATFORM = f"{sys.platform}-{platform.machine()}"


@dataclass(frozen=True)
class Release:
    framework: str
    version: str
    distribution: str
    python: str | None  # None: no build for this platform
    uploaded: datetime | None
    yanked: bool
    edition: str = ""

    @property
    def name(self) -> str:
        return f"{self.framework}-{self.version}{f'+{self.edition}' if self.edition else ''}"


@functools.cache
def published(name: str, label: str = "") -> list[Release]:
    """Every release, oldest first."""
    from tensorcase.envs import index

    framework, edition = FRAMEWORKS[name], FRAMEWORKS[name].edition(label)
    found: dict[Version, Release] = {}
    for distribution in edition.distributions:
        by_version = defaultdict(list)
        for file in index.files(distribution, edition.index_for(name)):
            with suppress(InvalidVersion):
                by_version[public(file.version)].append(file)
        for version, files in by_version.items():
            if version not in found or found[version].python is None:
                found[version] = replace(_release(framework, distribution, str(version), files), edition=label)
    if not found:
        raise Broken(f"the package index lists no release of {' or '.join(edition.distributions)}")
    return [found[version] for version in sorted(found)]


def final(name: str, edition: str = "") -> list[Release]:
    """The final releases that have a build for this platform, oldest first. Every nightly build counts as one."""
    usable = [release for release in published(name, edition) if release.python and not release.yanked]
    return [
        release for release in usable if edition.startswith("nightly") or not Version(release.version).is_prerelease
    ]


def latest(name: str, edition: str = "") -> Release:
    if not final(name, edition):
        raise NotRun(f"no release of {name} has a build for {PLATFORM}")
    return final(name, edition)[-1]


def find(name: str, version: str, edition: str = "") -> Release:
    for release in published(name, edition):
        if Version(release.version) == Version(version):
            return release
    if edition:
        raise NotRun(f"the package index has no {edition} build of {name} {version}")
    choices = final(name) or published(name)
    position = bisect.bisect(choices, Version(version), key=lambda release: Version(release.version))
    nearest = ", ".join(release.name for release in choices[max(0, position - 2) : position + 2])
    raise UsageError(f"{name} has no release {version}. The nearest are {nearest}.")


def _release(framework: Framework, distribution: str, version: str, files: list["File"]) -> Release:
    oldest = Version(framework.recipe(version).python).minor
    supported = not framework.platforms or PLATFORM in framework.platforms
    # uv prefers a build such as +cpu, which the user has gone out of their way to offer, but only if Python fits it.
    special = [file for file in files if Version(file.version).local]
    minors = range(oldest, oldest + 20)
    attempts = [*((special, minor) for minor in (*minors, *range(oldest - 1, 6, -1))), *((files, m) for m in minors)]
    for candidates, minor in attempts if supported else ():
        if usable := [file for file in candidates if _installable(file, minor)]:
            dates = [file.uploaded for file in usable if file.uploaded]
            yanked = all(file.yanked for file in usable)
            return Release(framework.name, version, distribution, f"3.{minor}", max(dates, default=None), yanked)
    return Release(framework.name, version, distribution, None, None, False)


def _installable(file: "File", minor: int) -> bool:
    try:
        if f"3.{minor}.99" not in SpecifierSet(file.requires_python or ""):
            return False
        return not file.name.endswith(".whl") or not _tags(minor).isdisjoint(parse_wheel_filename(file.name)[3])
    except ValueError:
        # packaging may refuse tags that uv accepts, such as k2's "py3.10-none-any".
        return file.name.endswith("-none-any.whl")


@functools.cache
def _tags(minor: int) -> frozenset[tags.Tag]:
    abi = f"cp3{minor}m" if minor < 8 else f"cp3{minor}"
    return frozenset([*tags.cpython_tags((3, minor), [abi]), *tags.compatible_tags((3, minor), f"cp3{minor}")])
