"""What a sweep of one environment came to, put together from each mode of each process's share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.known_bugs.differences import Comparison
from tensorcase.model.cause import names_of
from tensorcase.model.finding import Finding
from tensorcase.operators.specification import short_name
from tensorcase.runtime.session import Facts
from tensorcase.search.sweep import api_coverage
from tensorcase.search.sweep.records import ApiCoverage, Coverage, FindingEntry

# What each status of an entry says of the release, as a verdict on record.
VERDICTS = {"new": "reproduced", "known": "reproduced", "gone": "ok", "absent": "ok", "unsupported": "unsupported"}


class Entry:
    """A finding, with its status in this sweep.

    It is no dataclass, so that msgspec leaves it to plugin/payloads.py, which sends a finding as model/wire.py does.
    """

    def __init__(self, finding: Finding, status: str, script: str | None = None) -> None:
        self.finding = finding
        # New, known or gone; or, where the release was not expected to have it, absent or unsupported.
        self.status = status
        self.script = script

    @property
    def news(self) -> str | None:
        """A line about it, if it is new or has gone."""
        return f"{self.status}: {self.finding.op}, {self.finding.message}" if self.status in ("new", "gone") else None


def _property(finding: Finding) -> str:
    """Return the property that it breaks. A gradient that the other framework gets right is a disagreement."""
    is_against_a_peer = finding.failure.rule == "differences" and "right" in finding.others.values()
    return "agreement" if is_against_a_peer else finding.property


def _worst_first(finding: Finding) -> tuple[bool, int, str]:
    return finding.failure.slight, FAILURES.index(finding.failure.outcome), finding.op


@dataclass(kw_only=True)
class PartialOutcome:
    """What a part of a sweep came to: one mode, or one process's share."""

    entries: list[Entry] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)  # by operator
    broken: str | None = None
    not_run: str | None = None
    misuse: str | None = None  # what a worker found wrong with the user's file of operators
    unconfirmed: list[str] = field(default_factory=list)  # operators with a failure that did not recur alone
    unexplained: list[str] = field(default_factory=list)  # failures that recur, but that no script shows
    unexamined: list[str] = field(default_factory=list)  # operators with a failure that the budget left no time for
    undecided: list[str] = field(default_factory=list)  # known findings that a replay neither showed nor ruled out
    unreplayed: int = 0
    lacking_modes: list[str] = field(default_factory=list)  # that were asked for by name
    functions: dict[str, list[str]] = field(default_factory=dict)  # the release's public ones, in a sweep of them all
    stops: set[str | None] = field(default_factory=set)  # the option that stopped each share; None for the budget
    comparison: Comparison = field(default_factory=Comparison)  # with the framework of --against
    compared: dict[str, int] | None = None  # the calls that it answered too, by operator. None if there is no such one

    def add(self, part: "PartialOutcome") -> None:
        """Take in another part. Two processes never sweep the same operator."""
        self.entries = sorted(self.entries + part.entries, key=lambda entry: _worst_first(entry.finding))
        self.coverage |= part.coverage
        self.broken = self.broken or part.broken
        self.not_run = self.not_run or part.not_run
        self.misuse = self.misuse or part.misuse
        self.unconfirmed += part.unconfirmed
        self.unexplained += part.unexplained
        self.unexamined += part.unexamined
        self.undecided += part.undecided
        self.unreplayed += part.unreplayed
        self.lacking_modes = part.lacking_modes or self.lacking_modes
        self.functions |= part.functions
        self.stops |= part.stops
        self.comparison += part.comparison
        if part.compared is not None:
            self.compared = {**(self.compared or {}), **part.compared}

    @property
    def stopped_by(self) -> str | None:
        """The option that ended the search, or None if the budget did."""
        if "first-finding" in self.stops:
            return "first-finding"
        return "checks" if self.stops == {"checks"} else None


@dataclass
class SweepOutcome(PartialOutcome):
    """What the whole sweep of an environment came to."""

    facts: Facts

    @property
    def tested(self) -> list[str]:
        """The operators that ran, and whose checks were not mostly excused."""
        return [op for op, counts in self.coverage.items() if not counts.untested]

    @property
    def api(self) -> ApiCoverage | None:
        """How much of the public API was called. None unless every operator was chosen."""
        return api_coverage.measure(self.functions, self.coverage) if self.functions else None

    def listed(self, statuses: Collection[str], scripts: Mapping[tuple[str, str], str]) -> list[FindingEntry]:
        """Return the findings with these statuses, worst first. `scripts` has the saved ones, by environment and id."""
        return [
            FindingEntry(
                id=entry.finding.id,
                op=short_name(entry.finding.op),
                env=self.facts.name,
                status=entry.status,
                property=_property(entry.finding),
                outcome=entry.finding.failure.outcome,
                message=entry.finding.message,
                error=entry.finding.failure.error,
                slight=entry.finding.failure.slight,
                cause=names_of(entry.finding.cause),
                check=entry.finding.check.to_json(),
                mode=entry.finding.check.mode,
                group=entry.finding.group,
                stray=entry.finding.stray,
                workaround=entry.finding.workaround,
                others=dict(entry.finding.others),
                source=entry.script,
                script=scripts.get((self.facts.name, entry.finding.id)),
            )
            for entry in self.entries
            if entry.status in statuses
        ]
