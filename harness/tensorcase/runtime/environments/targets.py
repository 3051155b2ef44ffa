"""From what the user typed to the environments of a run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version

from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.files import write_whole
from tensorcase.runtime.environments import cache, gpus, releases
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.names import MOVING, split_name
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.versions import public, staleness
from tensorcase.streams import Progress

FAR_FUTURE = "9999"


@dataclass(frozen=True)
class Target:
    """An environment that a run will use, built or not. It is plain data, so that xdist can carry it."""

    name: str  # as typed: `torch-latest` stays so, and a new release shows as a change
    framework: str
    version: str | None = None  # None for an interpreter of the user's, and where `latest` could not be resolved
    interpreter: str | None = None
    extras: Sequence[str] = ()
    broken: str | None = None
    not_run: str | None = None
    edition: str = ""  # see recipes.Edition
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)
    notice: str | None = None  # why `latest` or `nightly` may not be the newest build


def check_extras(extras: Sequence[str]) -> None:
    for extra in extras:
        try:
            Requirement(extra)
        except InvalidRequirement as error:
            raise UsageError(f"--with {extra!r} is not a requirement: {str(error).splitlines()[0]}") from None


def edition_for(framework: str, device: str, *, nightly: bool = False) -> str:
    """Return the label of the edition for this device. Raises NotRun where there is no such build."""
    editions = FRAMEWORKS[framework].editions
    if not nightly:
        return "cuda" if device == "cuda" and device in editions else ""
    label = "nightly" if device == "cpu" else f"nightly.{device}"
    if label not in editions:
        raise NotRun(f"there is no recipe for a nightly build of {framework} on {device}")
    return label


def cached_name(framework: str, version: str, edition: str = "") -> str | None:
    """Return the name of the cache's folder for a release, however its version was spelt."""
    for root in cache.entries():
        name, _, spelling = root.name.partition("-")
        if name == framework and Version(spelling) == Version(f"{version}+{edition}".rstrip("+")):
            return root.name
    return None


def is_built(target: Target) -> bool:
    name = target.version and cached_name(target.framework, target.version, target.edition)
    return bool(target.interpreter or (name and cache.marker(cache_folder("envs") / name)))


def needs_build(target: Target) -> bool:
    return bool(target.version) and not (target.broken or target.not_run or is_built(target))


def is_being_built(target: Target) -> bool:
    name = cached_name(target.framework, str(target.version), target.edition)
    return name is not None and cache.is_being_built(name)


def gigabytes(target: Target) -> float:
    return FRAMEWORKS[target.framework].recipe(str(target.version)).gigabytes


def effort(target: Target) -> tuple[bool, float]:
    """Return a key that orders targets by how soon each can give a verdict."""
    if not needs_build(target):
        return False, 0
    return bool(FRAMEWORKS[target.framework].compiles), gigabytes(target)


def last_latest(framework: str, edition: str = "") -> str | None:
    """Return the version that `latest` or `nightly` meant when the index was last reached."""
    note = _note_of_latest(framework, edition)
    return note.read_text("utf-8") if note.exists() else None


def _note_of_latest(framework: str, edition: str) -> Path:
    return cache_folder("latest") / f"{framework}{edition}"


def resolve(
    name: str, progress: Progress, *, extras: Sequence[str] = (), verify: bool = True, device: str = "cpu"
) -> Target:
    """Settle which release a name means. Only a moving one, and with `verify` an unbuilt one, need the network."""
    framework, label = split_name(name)
    target = Target(name, framework, None if label in MOVING else label, extras=list(extras))
    try:
        target = replace(target, edition=edition_for(framework, device, nightly=label == "nightly"))
        if label in MOVING:
            target = _newest(target, device)
            if target.notice:
                progress(f"{name}: {target.notice}")
            if label == "nightly" and (remark := staleness(str(target.version))):
                progress(f"{name}: {remark}")
        elif verify and not is_cached(target, device):
            target = _verified(target, device)
        return for_gpu(target) if device == "cuda" and label != "nightly" else target
    except Broken as error:
        return replace(target, broken=str(error))
    except NotRun as error:
        return replace(target, not_run=str(error))


def is_cached(target: Target, device: str) -> bool:
    """Whether its release is built in any edition for the device."""
    builds = FRAMEWORKS[target.framework].cuda_builds(str(target.version)) if device == "cuda" else []
    editions = [each.edition for each in builds if gpus.suits(each)] or [""]
    return any(is_built(replace(target, edition=edition)) for edition in editions)


def _verified(target: Target, device: str) -> Target:
    """Return the target with its version as the index spells it. Raises UsageError if there is no such release."""
    framework, version = target.framework, str(target.version)
    for edition in _own_pages(framework, version) if device == "cuda" else ():
        with suppress(NotRun):
            return replace(target, version=releases.find(framework, version, edition).version)
    try:
        return replace(target, version=releases.find(framework, version).version)
    except Broken:  # with no network, a release of dated builds is the last of them that is built
        versions = [public(root.name.partition("-")[2]) for root in cache.entries() if root.name.startswith(framework)]
        dated = [each for each in versions if each.base_version == version and releases.is_final(framework, str(each))]
        if not dated:
            raise
        return replace(target, version=str(max(dated)))


def _own_pages(framework: str, version: str) -> list[str]:
    """Return the editions for this GPU, of a framework whose builds for CUDA have other dates than its CPU builds."""
    builds = FRAMEWORKS[framework].cuda_builds(version) if FRAMEWORKS[framework].cuda_links else []
    return [each.edition for each in builds if each.edition and gpus.suits(each)]


def _newest(target: Target, device: str) -> Target:
    """Return the target with the newest version, or with the last one seen and a notice if that cannot be learnt."""
    framework, is_nightly = target.framework, target.edition.startswith("nightly")
    editions = _own_pages(framework, FAR_FUTURE) if device == "cuda" and not is_nightly else []
    source = "cuda" if editions else ""
    if is_nightly:
        source = target.edition
    last, notice = last_latest(framework, source), None
    try:
        plain = releases.latest(framework, target.edition if is_nightly else "")
    except Broken:
        if not last:
            raise
        return replace(target, version=last, notice=f"its index cannot be reached; using {last}, the last one seen")
    try:
        found = [release for edition in editions for release in releases.final(framework, edition)] or [plain]
        failure = None if is_nightly or editions else releases.unreachable(framework)
    except Broken as error:
        found, failure = [plain], str(error)
    version = max((release.version for release in found), key=Version)
    if failure:
        which = "the package index's newest"
        if last and Version(last) > Version(version) and is_cached(replace(target, version=last), device):
            version, which = last, "the last one seen"
        notice = f"{framework}'s own wheel pages cannot be reached; using {version}, {which}\n{failure}"
    write_whole(_note_of_latest(framework, source), version.encode())
    return replace(target, version=version, notice=notice)


def for_gpu(target: Target) -> Target:
    """Return the target with the edition that has kernels for this machine's GPU. Raises NotRun if there is none."""
    builds, gpu = FRAMEWORKS[target.framework].cuda_builds(str(target.version)), gpus.to_build_for()
    choices = [replace(target, edition=each.edition) for each in builds if gpus.suits(each)]
    if not builds or gpu is None:  # with no GPU, nothing will be built
        return next(iter(choices), target)
    for choice in choices:
        if not choice.edition or is_built(choice):
            return choice
        if any(map(is_built, choices)):
            continue
        try:
            with suppress(NotRun):
                if releases.find(choice.framework, str(choice.version), choice.edition).python:
                    return choice
        except Broken as error:
            raise Broken(f"{gpu} needs the {choice.edition} build of {target.framework}, but {error}") from None
    raise NotRun(gpus.mismatch(f"{target.framework} {target.version}", builds))
