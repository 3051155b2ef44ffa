"""What a sweep of one environment came to, put together from each process's share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.model.cause import names_of
from tensorcase.model.finding import Finding
from tensorcase.operators.specification import short_name
from tensorcase.runtime.session import Facts
from tensorcase.search.sweep import surface
from tensorcase.search.sweep.collector import Entry


def _worst_first(finding: Finding) -> tuple[bool, int, str]:
    return finding.failure.slight, FAILURES.index(finding.failure.outcome), finding.op


@dataclass
class Outcome:
    facts: Facts
    entries: list[Entry] = field(default_factory=list)
    coverage: dict[str, dict[str, Any]] = field(default_factory=dict)
    broken: str | None = None
    not_run: str | None = None
    unconfirmed: list[str] = field(default_factory=list)  # operators with a failure that did not recur alone
    unexplained: list[str] = field(default_factory=list)  # failures that recur, but that no script shows
    unexamined: list[str] = field(default_factory=list)  # operators with a failure that the budget left no time for
    undecided: list[str] = field(default_factory=list)  # known findings that a replay neither showed nor ruled out
    unreplayed: int = 0
    lacking_modes: list[str] = field(default_factory=list)  # that were asked for by name
    functions: dict[str, list[str]] = field(default_factory=dict)  # the release's public ones, in a sweep of them all
    stops: set[str | None] = field(default_factory=set)  # the option that stopped each share; None for the budget

    def add(self, share: Mapping[str, Any]) -> None:
        self.entries += [
            Entry(**{**each, "finding": Finding.from_json(each["finding"])}) for each in share.get("findings", ())
        ]
        self.entries.sort(key=lambda entry: _worst_first(entry.finding))
        self.coverage |= share.get("coverage", {})
        self.broken = self.broken or share.get("broken")
        self.not_run = self.not_run or share.get("not_run")
        self.unconfirmed += share.get("unconfirmed", [])
        self.unexplained += share.get("unexplained", [])
        self.unexamined += share.get("unexamined", [])
        self.undecided += share.get("undecided", [])
        self.lacking_modes = share.get("lacking_modes", self.lacking_modes)
        self.functions |= share.get("functions", {})
        self.unreplayed += share.get("unreplayed", 0)
        self.stops.add(share.get("stopped_by"))

    @property
    def stopped_by(self) -> str | None:
        """The option that ended the search, or None if the budget did."""
        if "first-finding" in self.stops:
            return "first-finding"
        return "checks" if self.stops == {"checks"} else None

    @property
    def tested(self) -> list[str]:
        return [op for op, counts in self.coverage.items() if not counts["untested"]]

    @property
    def api(self) -> dict[str, Any] | None:
        return surface.account(self.functions, self.coverage) if self.functions else None

    def shortfalls(self) -> dict[str, Any]:
        names = "broken", "not_run", "unconfirmed", "unexplained", "unexamined", "undecided", "unreplayed"
        return {name: getattr(self, name) for name in (*names, "lacking_modes", "api", "stopped_by")}

    def listed(self, statuses: Collection[str], scripts: Mapping[tuple[str, str], str]) -> list[dict[str, Any]]:
        """For the results file, worst first."""
        return [
            {
                "id": entry.finding.id,
                "op": short_name(entry.finding.op),
                "env": self.facts.name,
                "status": entry.status,
                "property": entry.finding.property,
                "outcome": entry.finding.failure.outcome,
                "message": entry.finding.message,
                "error": entry.finding.failure.error,
                "slight": entry.finding.failure.slight,
                "cause": names_of(entry.finding.cause),
                "check": entry.finding.check.to_json(),
                "mode": entry.finding.check.mode,
                "group": entry.finding.group,
                "stray": entry.finding.stray,
                "workaround": entry.finding.workaround,
                "source": entry.script,
                "script": scripts.get((self.facts.name, entry.finding.id)),
            }
            for entry in self.entries
            if entry.status in statuses
        ]
