"""The bugs that a site shows: the catalogue's and tonight's, each with what was seen of it tonight."""

import functools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.known_bugs.bug import Bug, bare, scripts_of
from tensorcase.known_bugs.cases import header, reader
from tensorcase.known_bugs.cases.case import FAILURES, expectation
from tensorcase.report.documents import CaseEntry
from tensorcase.report.night import Night, Shard
from tensorcase.runtime.environments.versions import public
from tensorcase.search.sweep.records import FindingEntry

UNRANKED = 100  # after every bug that has a rank


class ListedRelease(NamedTuple):
    """A release, as the site lists it."""

    name: str  # as an environment. `latest` goes by its number
    framework: str
    version: Version | None

    @property
    def title(self) -> str:
        return self.name.replace("-", " ", 1)


class Sighting(NamedTuple):
    """Tonight's verdict on one bug in one shard."""

    verdict: str
    message: str = ""
    is_new: bool = False


@dataclass
class Listed:
    """A bug as the site lists it, with its script and where it was seen."""

    bug: Bug
    script: str | None
    tonight: dict[Shard, Sighting] = field(default_factory=dict)
    on: dict[str, bool] = field(default_factory=dict)  # the releases that have it, and whether it was run on each

    @property
    def is_new(self) -> bool:
        return any(each.is_new for each in self.tonight.values())

    @property
    def messages(self) -> list[str]:
        return list(dict.fromkeys(each.message[:600] for each in self.tonight.values() if each.message))


class Sightings:
    """The cases and findings that the site lists, each with where it was seen."""

    def __init__(self, night: Night, catalogue: Sequence[Bug]) -> None:
        frameworks = {shard.framework for shard in night.environments}
        bugs = [bug for bug in catalogue if bug.framework in frameworks]
        texts = scripts_of(bugs)
        self.cases = {bug.id: Listed(bug, texts[bug.id]) for bug in bugs if bug.kind == "case"}
        self.findings = {
            (bug.framework, bare(bug.id, bug.framework)): Listed(bug, texts[bug.id])
            for bug in bugs
            if bug.kind != "case"
        }
        self.release_of = {shard: _release(shard, night.version(shard)) for shard in night.environments}
        self._add_results(night)
        self._add_sweeps(night)
        recorded = {(bug.framework, each) for bug in bugs for seen in bug.observed.values() for each in seen}
        releases = {
            *(_release(Shard(f"{name}-{each}", "cpu"), each) for name, each in recorded),
            *self.release_of.values(),
        }
        self.releases = sorted({each.name: each for each in releases}.values(), key=_oldest_first)
        order = {bug.id: number for number, bug in enumerate(bugs)}
        # A finding's script that was run as a case has a page as one, but is still one bug.
        ran = {each.bug.id for each in self.findings.values()}
        everything = [*(each for name, each in self.cases.items() if name not in ran), *self.findings.values()]
        self.listed = sorted(everything, key=lambda each: (not each.is_new, each.bug.rank, order.get(each.bug.id, -1)))
        for each in [*self.cases.values(), *self.findings.values()]:
            self._place(each)

    def _add_results(self, night: Night) -> None:
        met: set[str] = set()
        for (name, env, device), result in night.results.items():
            shard = Shard(env, device)
            if name not in met:
                met.add(name)
                described = night.cases.get(name) or CaseEntry(id=name)
                known = self.cases.get(name)
                if not known or described.source not in (None, known.script):
                    self.cases[name] = Listed(_case(described, shard.framework), described.source)
            listed = self.cases[name]
            if not listed.bug.outcome and result.verdict == "reproduced" and result.outcome in FAILURES:
                listed.bug = listed.bug._replace(outcome=result.outcome)
            listed.tonight[shard] = Sighting(result.verdict, result.message)

    def _add_sweeps(self, night: Night) -> None:
        for shard, swept in night.sweeps.items():
            for verdict, found in ("ok", swept.gone), ("reproduced", swept.findings):
                for name, entry in found.items():
                    listed = self.findings.setdefault((shard.framework, name), Listed(_finding(shard, entry), None))
                    listed.script = listed.script or entry.source
                    listed.tonight[shard] = Sighting(verdict, entry.message, entry.status == "new")

    def _place(self, listed: Listed) -> None:
        """Tonight's verdict counts before the record."""
        record = tuple((Version(each), verdict) for each, verdict in listed.bug.releases.items())
        for release in self.releases if record else ():
            if release.framework == listed.bug.framework and release.version and _expected(record, release.version):
                listed.on[release.name] = (release.version, "reproduced") in record
        for verdict in "ok", "reproduced":
            for shard in (shard for shard, seen in listed.tonight.items() if seen.verdict == verdict):
                if verdict == "reproduced":
                    listed.on[self.release_of[shard].name] = True
                elif shard.device in listed.bug.devices[:1]:
                    listed.on.pop(self.release_of[shard].name, None)


@functools.lru_cache(maxsize=4096)
def _expected(record: tuple[tuple[Version, str], ...], version: Version) -> bool:
    return expectation(dict(record), str(version)) == "reproduced"


def _release(shard: Shard, version: str | None) -> ListedRelease:
    """The record says nothing of a user's own build, whatever number it has."""
    label = shard.env.partition("-")[2]
    try:
        number = public(version or label)
    except ValueError:
        return ListedRelease(shard.env, shard.framework, None)
    if label.startswith("local") or label == "nightly":
        return ListedRelease(shard.env, shard.framework, number if label == "nightly" else None)
    return ListedRelease(f"{shard.framework}-{number}", shard.framework, number)


def _oldest_first(release: ListedRelease) -> tuple[str, bool, Version, str]:
    return release.framework, release.version is None, release.version or Version("0"), release.name


def _case(described: CaseEntry, framework: str) -> Bug:
    """Return the bug of a case that the catalogue lacks, from its own header if the results carry a readable one."""
    name, source = described.id, described.source or ""
    if "tool.tensorcase" in source:
        from tensorcase.known_bugs import entries  # late: most reports have no need of it

        with suppress(UsageError):
            case = reader.from_header(header.parse(Path("case.py"), source.encode(errors="replace")))
            if not case.plain:
                return entries.from_case(case)._replace(id=name, group=name)
    return Bug(
        id=name,
        kind="case",
        framework=framework,
        op="",
        outcome="",
        summary=described.summary,
        workaround=described.workaround,
        group=name,
        observed={},
        report=described.report,
        rank=UNRANKED,
    )


def _finding(shard: Shard, entry: FindingEntry) -> Bug:
    """Return the bug of a finding that the catalogue lacks."""
    return Bug(
        id=entry.id,
        kind="finding",
        framework=shard.framework,
        op=entry.op,
        outcome=entry.outcome,
        summary=f"{entry.op}: {entry.message or entry.property}",
        workaround=entry.workaround,
        group=entry.group or entry.id,
        observed={},
        devices=[shard.device],
        mode=entry.mode,
        rank=UNRANKED + (*FAILURES, entry.outcome).index(entry.outcome),
    )
