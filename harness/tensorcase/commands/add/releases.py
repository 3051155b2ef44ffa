"""The releases on which a report is tried. Those that are built come first, since a build takes minutes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.version import Version

from tensorcase.commands.choice import Choice, progress
from tensorcase.errors import UsageError
from tensorcase.runtime.environments import cache, targets
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.versions import public


class Attempt(NamedTuple):
    """The releases of one attempt."""

    searched: list[Target]  # for the symptom, the likeliest first
    others: list[Target]  # which only give their verdicts


def attempts(framework: str, reported: str | None, choice: Choice, extras: Sequence[str]) -> Iterator[Attempt]:
    """Yield the releases that the user chose; or else those that are built, and then the reported one or the newest."""
    if reported and not any(Version(reported).release):  # a build from source
        reported = None
    built = _built(framework, [*choice.extras, *extras], choice.device)
    if choice.envs:
        chosen = replace(choice, framework=framework).targets(extras)
        versions = {each.version for each in chosen}
        yield Attempt(by_likelihood(chosen, reported), [each for each in built if each.version not in versions])
        return
    if built:
        yield Attempt(by_likelihood(built, reported), [])
    if built and (reported is None or any(_is_release(each, reported) for each in built)):
        return
    wanted = _wanted(framework, reported, choice, extras)
    if all(each.version != wanted.version for each in built):
        yield Attempt([wanted], built)


def _built(framework: str, extras: Sequence[str], device: str) -> list[Target]:
    labels = [root.name.partition("-") for root in cache.entries()]
    versions = sorted({public(version) for name, _, version in labels if name == framework})
    named = [Target(f"{framework}-{each}", framework, str(each)) for each in versions]
    cached = [each for each in named if targets.is_cached(each, device)]
    return [targets.resolve(each.name, progress, extras=extras, verify=False, device=device) for each in cached]


def _wanted(framework: str, reported: str | None, choice: Choice, extras: Sequence[str]) -> Target:
    """Return the reported release, if it is published and can be built, and otherwise the newest."""
    if reported:
        version = max(Version(Version(reported).base_version), Version(FRAMEWORKS[framework].first))
        try:
            return replace(choice, envs=[f"{framework}-{version}"]).targets(extras)[0]
        except UsageError as error:
            progress(str(error))
    return replace(choice, envs=[f"{framework}-latest"]).targets(extras)[0]


def _is_release(target: Target, reported: str) -> bool:
    return Version(str(target.version)) == Version(Version(reported).base_version)


def by_likelihood(chosen: list[Target], reported: str | None) -> list[Target]:
    """Return them from the reported release upwards, and then downwards. With none reported, the newest is first."""
    newest_first = sorted(chosen, key=lambda each: Version(each.version or "0"), reverse=True)
    if reported is None:
        return newest_first
    later = [each for each in newest_first if Version(each.version or "0").release[:2] >= Version(reported).release[:2]]
    return [*reversed(later), *newest_first[len(later) :]]
