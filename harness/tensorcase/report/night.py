"""Any number of results files, from runs and sweeps on different machines, merged into one night."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import NamedTuple, TypeVar

from msgspec import structs

from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report.documents import CaseEntry, EnvironmentEntry, RunResults, SweepResults, SweptEnvironment
from tensorcase.report.reader import ResultsFile
from tensorcase.runtime.environments.versions import built_on
from tensorcase.search.sweep.records import Counts, Coverage, FindingEntry

Described = TypeVar("Described", bound=EnvironmentEntry)


class Shard(NamedTuple):
    """One job of a night: the cases or the sweep of an environment, on a device."""

    env: str
    device: str
    kind: str = "run"  # or "sweep"; as in "vmap-sweep" for one mode's part of it, if that is missing

    @property
    def framework(self) -> str:
        return self.env.partition("-")[0]

    def __str__(self) -> str:
        place = f"{self.env} ({self.device})"
        return place if self.kind == "run" else f"the {self.kind} of {place}"


@dataclass
class MergedSweep:
    """What all of a night's files say of the sweep of one environment."""

    environment: SweptEnvironment
    findings: dict[str, FindingEntry] = field(default_factory=dict)  # by id
    gone: dict[str, FindingEntry] = field(default_factory=dict)
    coverage: dict[str, Coverage] = field(default_factory=dict)  # by operator
    operators: set[str] = field(default_factory=set)
    replays: bool = False  # whether its file tells a finding that has gone from one that was not met
    runs: list[tuple[str, str, str]] = field(default_factory=list)  # each file's seed, budget and modes, in words


@dataclass
class Night:
    """The results of one night."""

    documents: dict[str, str] = field(default_factory=dict)  # the JSON of each results file, by its digest
    written: str = ""  # when the last of them was
    environments: dict[Shard, EnvironmentEntry] = field(default_factory=dict)
    results: dict[tuple[str, str, str], Result] = field(default_factory=dict)  # by case, environment and device
    cases: dict[str, CaseEntry] = field(default_factory=dict)
    sweeps: dict[Shard, MergedSweep] = field(default_factory=dict)
    cut_short: set[Shard] = field(default_factory=set)

    def version(self, shard: Shard) -> str | None:
        """Return the release that a shard ran on, if it is known."""
        return self.environments[shard].version if shard in self.environments else None

    def built(self, shard: Shard) -> date | None:
        """Return the date of a shard's build, if it is a nightly one."""
        return built_on(self.version(shard) or "")

    @property
    def day(self) -> date | None:
        with suppress(ValueError):
            return datetime.fromisoformat(self.written).date()
        return None

    def add(self, document: RunResults | SweepResults) -> None:
        """Take in the results of a run or a sweep."""
        shards = _add_run(self, document) if isinstance(document, RunResults) else _add_sweep(self, document)
        self.written = max(self.written, document.written)
        if not document.complete:
            self.cut_short |= shards


def merge(files: Iterable[ResultsFile]) -> Night:
    """Return the night that the files add up to. A document that is given twice counts once."""
    night = Night()
    for document in (document for file in files for document in file.documents):
        if document.digest not in night.documents:
            night.documents[document.digest] = document.text
            night.add(document.content)
    night.written = night.written or datetime.now(UTC).isoformat(timespec="seconds")
    return night


def _both(one: Described, other: Described) -> Described:
    """Merge two files' descriptions of a shard's environment."""
    return structs.replace(one if one.python else other, notice=one.notice or other.notice)


def _both_swept(one: SweptEnvironment, other: SweptEnvironment) -> SweptEnvironment:
    """Merge two files' descriptions of a sweep's environment. What either fell short in stands, in any order."""
    return structs.replace(
        _both(one, other),
        broken=one.broken or other.broken,
        not_run=one.not_run or other.not_run,
        unexplained=sorted({*one.unexplained, *other.unexplained}),
        unexamined=sorted({*one.unexamined, *other.unexamined}),
        unreplayed=max(one.unreplayed, other.unreplayed),
    )


def _add_run(night: Night, run: RunResults) -> set[Shard]:
    """Add a run's results to the night, and return the shards that it speaks of."""
    described = {each.name: each for each in run.environments}
    night.cases |= {case.id: case for case in run.cases}
    for result in run.results:
        if result.version is None and result.env in described:
            result = replace(result, version=described[result.env].version)
        key = result.case, result.env, result.device
        night.results[key] = _reconciled(night.results[key], result) if key in night.results else result
    shards = {Shard(env, device) for env, device in {(result.env, result.device) for result in run.results}}
    if run.device is not None and not run.complete:
        shards |= {Shard(name, run.device) for name in described}
    for shard in shards:
        entry = described.get(shard.env) or EnvironmentEntry(name=shard.env)
        night.environments[shard] = _both(night.environments[shard], entry) if shard in night.environments else entry
    return shards


def _reconciled(one: Result, other: Result) -> Result:
    """Merge two files' results for one case on one environment. Neither order may hide a failure."""
    if one.verdict == other.verdict:
        return other if other.red and not one.red else one
    if one.verdict == "broken" or other.verdict == "not-run":
        return one
    if other.verdict == "broken" or one.verdict == "not-run":
        return other
    told = "\n".join(f"{each.verdict} on {each.version}: {each.message}".removesuffix(": ") for each in (one, other))
    return replace(one, verdict="flaky", message=f"two results files disagree\n{told}")


def _add_sweep(night: Night, sweep: SweepResults) -> set[Shard]:
    """Add a sweep's results to the night, and return the shards that it speaks of."""
    described = {each.name: each for each in sweep.environments}
    gone = sweep.gone or []
    names = {*described, *(each.env for each in (*sweep.findings, *gone)), *(each.env for each in sweep.coverage)}
    shards = {name: Shard(name, sweep.device, "sweep") for name in names}
    for name, shard in shards.items():
        entry = described.get(name) or SweptEnvironment(name=name)
        if swept := night.sweeps.get(shard):
            swept.environment = _both_swept(swept.environment, entry)
        else:
            swept = night.sweeps[shard] = MergedSweep(entry)
        night.environments[shard] = swept.environment
        if (run := _settings(sweep, name)) not in swept.runs:
            swept.runs.append(run)
        swept.replays |= sweep.gone is not None
        swept.operators.update(sweep.operators)
    for finding in sweep.findings:
        _add_finding(night.sweeps[shards[finding.env]].findings, finding)
    for finding in gone:
        _add_finding(night.sweeps[shards[finding.env]].gone, finding)
    for counts in sweep.coverage:
        coverage = night.sweeps[shards[counts.env]].coverage
        coverage[counts.op] = _summed(coverage[counts.op], counts) if counts.op in coverage else counts
    return set(shards.values())


def _add_finding(found: dict[str, FindingEntry], finding: FindingEntry) -> None:
    """Add a finding under its id, or under a name made for one that has none. If any file calls it new, it is."""
    identity = finding.id or f"{finding.op} {finding.property} {finding.outcome}"
    if identity not in found or found[identity].status != "new":
        found[identity] = structs.replace(finding, id=identity)


def _settings(sweep: SweepResults, env: str) -> tuple[str, str, str]:
    """Return the seed, the budget and the modes of an environment's sweep, in words."""
    modes = dict.fromkeys(mode for each in sweep.coverage if each.env == env for mode in each.modes)
    seed, budget = sweep.seed, sweep.budget
    seconds = f"{budget:g} s" if isinstance(budget, float) else "not recorded" if budget is None else f"{budget} s"
    return "not recorded" if seed is None else str(seed), seconds, ", ".join(modes) or "eager"


def _summed(one: Coverage, other: Coverage) -> Coverage:
    """Add up two sweeps' coverage of one operator, as far as a report shows it."""

    def added(ours: Mapping[str, Counts], theirs: Mapping[str, Counts]) -> dict[str, Counts]:
        return {name: Counter(ours.get(name)) + Counter(theirs.get(name)) for name in {**ours, **theirs}}

    return structs.replace(
        other,
        checks=one.checks or other.checks,
        ran=one.ran + other.ran,
        refused=one.refused + other.refused,
        never_ran=one.never_ran | other.never_ran,
        modes=added(one.modes, other.modes),
        dtypes=added(one.dtypes, other.dtypes),
        layouts=added(one.layouts, other.layouts),
    )


def worst_first(findings: Mapping[str, FindingEntry]) -> list[FindingEntry]:
    """Return the findings by how bad their outcome is, with the slight ones last."""

    def rank(finding: FindingEntry) -> tuple[bool, int, str]:
        return finding.slight, (*FAILURES, finding.outcome).index(finding.outcome), finding.op

    return sorted(findings.values(), key=rank)
