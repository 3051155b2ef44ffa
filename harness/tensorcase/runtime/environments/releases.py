"""A framework's published releases, and how each can be installed on this platform."""

import bisect
import functools
import platform
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from packaging import tags
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.runtime.environments.recipes import FRAMEWORKS, Edition, Framework
from tensorcase.runtime.environments.versions import built_on, public

if TYPE_CHECKING:
    from tensorcase.runtime.environments.index import File

PLATFORM = f"{sys.platform}-{platform.machine()}"


@dataclass(frozen=True)
class Release:
    """A published version of a framework, in one edition, with the Python that it is installed on."""

    framework: str
    version: str
    distribution: str
    python: str | None = None  # None: no build for this platform
    uploaded: datetime | None = None
    yanked: bool = False
    edition: str = ""
    wheels: Mapping[str, str] = field(default_factory=dict, compare=False)  # on the project's own site, by Python
    local: str = ""  # the local part of their version

    @property
    def name(self) -> str:
        """Its folder in the cache, such as torch-2.4.1+cu121."""
        plain = f"{self.framework}-{self.version}"
        return f"{plain}+{self.edition}" if self.edition else plain


def published(name: str, label: str = "") -> list[Release]:
    """Return every release, oldest first. Those only on the project's own page are missing if it is `unreachable`."""
    indexed = _indexed(name, label)
    if label or not FRAMEWORKS[name].later_links or unreachable(name):
        return indexed
    return indexed + [each for each in _later(name) if Version(each.version) > Version(indexed[-1].version)]


@functools.cache
def unreachable(name: str) -> str | None:
    """Say why the page of a framework's later releases could not be read, if it has one and it could not."""
    try:
        _later(name)
    except Broken as error:
        return str(error)
    return None


@functools.cache
def _indexed(name: str, label: str) -> list[Release]:
    """Return the releases of an edition, from the index or the page that its recipe names."""
    edition = FRAMEWORKS[name].edition(label)
    found = _listed(FRAMEWORKS[name], edition)
    if not (found or label.startswith("cu")):  # which toolkits a project builds for is its own affair
        where = f"its {label} index" if edition.index else "the package index"
        raise Broken(f"{where} lists no release of {' or '.join(edition.distributions)}")
    return found


@functools.cache
def _later(name: str) -> list[Release]:
    """Return the releases that came after the framework's last on the package index."""
    framework = FRAMEWORKS[name]
    if not framework.later_links:
        return []
    found = _listed(framework, replace(framework.edition(""), links=framework.later_links))
    if not found:
        raise Broken(f"{name}'s own page lists no release")
    return [each for each in found if Version(each.version).base_version != _indexed(name, "")[-1].version]


@functools.cache
def _linked(distribution: str, page: str) -> list["File"]:
    from tensorcase.runtime.environments import index

    return index.linked(distribution, page)


def _listed(framework: Framework, edition: Edition) -> list[Release]:
    from tensorcase.runtime.environments import index

    page, own_index = framework.address(edition.links), edition.index_for(framework.name)
    choose = _own_release if page or own_index else _release
    found: dict[Version, Release] = {}
    for distribution in edition.distributions:
        by_version = defaultdict(list)
        for file in _linked(distribution, page) if page else index.files(distribution, own_index):
            with suppress(InvalidVersion):
                if (Version(file.version).local or "").startswith(edition.local):
                    # Paddle 2 marks its build for cu120 as .post120.
                    by_version[public(file.version.removesuffix(f".post{edition.label[2:]}"))].append(file)
        for version, files in by_version.items():
            if version not in found or found[version].python is None:
                found[version] = replace(choose(framework, distribution, str(version), files), edition=edition.label)
    return [found[version] for version in sorted(found)]


def is_final(name: str, version: str) -> bool:
    """Whether a version is a release, and no pre-release or nightly build.

    A project that has moved to its own page publishes only dated builds there, and those are its releases.
    """
    dated = built_on(version) is not None
    return bool(FRAMEWORKS[name].later_links) if dated else not Version(version).is_prerelease


def final(name: str, edition: str = "") -> list[Release]:
    """Return the final releases that have a build for this platform, oldest first. Each nightly build counts as one."""
    usable = [release for release in published(name, edition) if release.python and not release.yanked]
    if edition.startswith("nightly"):
        return sorted(usable, key=lambda release: built_on(release.version) or date.min)
    return [release for release in usable if is_final(name, release.version)]


def latest(name: str, edition: str = "") -> Release:
    if not final(name, edition):
        raise NotRun(f"no release of {name} has a build for {PLATFORM}")
    return final(name, edition)[-1]


def find(name: str, version: str, edition: str = "") -> Release:
    """Return the release of this version. Raises UsageError if there is none, and NotRun if the edition lacks it."""
    indexed = _indexed(name, edition)
    if release := _named(indexed, version):
        return release
    if edition:
        raise NotRun(f"there is no {edition} build of {name} {version}")
    if Version(version) > Version(indexed[-1].version) and (release := _named(_later(name), version)):
        return release
    choices = final(name) or published(name)
    position = bisect.bisect(choices, Version(version), key=lambda release: Version(release.version))
    nearest = ", ".join(release.name for release in choices[max(0, position - 2) : position + 2])
    raise UsageError(f"{name} has no release {version}. The nearest are {nearest}.")


def _named(choices: Iterable[Release], version: str) -> Release | None:
    """Return the release of this version. One that exists only as dated builds is the last of them."""
    dated = None
    for release in choices:
        if Version(release.version) == Version(version):
            return release
        is_dated = release.python and built_on(release.version) and is_final(release.framework, release.version)
        if is_dated and Version(Version(release.version).base_version) == Version(version):
            dated = release
    return dated


def _own_release(framework: Framework, distribution: str, version: str, files: list["File"]) -> Release:
    """Return the release that these files on a project's own site make up. It is installed by its address.

    Of several builds the highest is taken, which is for the newest of what it builds on.
    """
    recommended, older = _pythons(framework, version)
    minors = [*recommended, *older]
    wheels = [file for file in files if file.name.endswith(".whl") and file.url]
    for build in sorted({Version(file.version) for file in wheels}, reverse=True):
        alike = [file for file in wheels if Version(file.version) == build]
        usable = {f"3.{minor}": file for minor in minors for file in alike if _installable(file, minor)}
        if usable:
            python, first = next(iter(usable.items()))
            release = Release(framework.name, version, distribution, python, first.uploaded, first.yanked)
            urls = {each: str(file.url) for each, file in usable.items()}
            return replace(release, wheels=urls, local=build.local or "")
    return Release(framework.name, version, distribution)


def _release(framework: Framework, distribution: str, version: str, files: list["File"]) -> Release:
    """Return the release that these files on the package index make up, with the first Python that it installs on."""
    if framework.platforms and PLATFORM not in framework.platforms:
        return Release(framework.name, version, distribution)
    recommended, older = _pythons(framework, version)
    # uv prefers a build such as +cpu, which the user has gone out of their way to offer, but only if Python fits it.
    special = [file for file in files if Version(file.version).local]
    attempts = [(special, minor) for minor in (*recommended, *older)]
    attempts += [(files, minor) for minor in recommended]
    for candidates, minor in attempts:
        if usable := [file for file in candidates if _installable(file, minor)]:
            dates = [file.uploaded for file in usable if file.uploaded]
            yanked = all(file.yanked for file in usable)
            return Release(framework.name, version, distribution, f"3.{minor}", max(dates, default=None), yanked)
    return Release(framework.name, version, distribution)


def _pythons(framework: Framework, version: str) -> tuple[range, range]:
    """Return minor versions of Python 3, best first: those from the recipe's up, and the older ones down to 3.7."""
    oldest = Version(framework.recipe(version).python).minor
    return range(oldest, oldest + 20), range(oldest - 1, 6, -1)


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
