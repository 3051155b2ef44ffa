"""The history that a site carries from one night to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tensorcase.errors import UsageError
from tensorcase.report.documents import NightTotals, Spell, StoredHistory
from tensorcase.report.night import Night, merge
from tensorcase.report.reader import ResultsFile

MOST_NIGHTS = 90
UNINFORMATIVE = ("broken", "not-run")


@dataclass
class History:
    """Each night's totals, and the spells of each case by its id, environment and device. Oldest first."""

    points: list[NightTotals] = field(default_factory=list)
    spells: dict[tuple[str, str, str], list[Spell]] = field(default_factory=dict)

    def last_verdict(self, key: tuple[str, str, str]) -> Spell | None:
        """Return the latest spell that says something of the bug, so that a broken night does not hide a change."""
        return next((each for each in reversed(self.spells.get(key, ())) if each.verdict not in UNINFORMATIVE), None)

    def extended(self, night: Night) -> "History":
        """Return the history with one more night, and without those that are then too old."""
        points = [*self.points, totals_of(night)][-MOST_NIGHTS:]
        oldest = min(point.written for point in points)
        spells = {key: [each for each in old if each.last >= oldest][-MOST_NIGHTS:] for key, old in self.spells.items()}
        for key, result in night.results.items():
            _continue(spells.setdefault(key, []), Spell(night.written, night.written, result.verdict, result.version))
        return History(points, {key: own for key, own in spells.items() if own})

    def without_last(self) -> "History":
        """Return the history as it was before its last night."""
        if len(self.points) < 2:
            return History()
        before, last = (point.written for point in self.points[-2:])
        spells = {}
        for key, (*older, newest) in self.spells.items():
            began_then = newest.first == last and (last != before or older)
            kept = [] if began_then else [newest._replace(last=before) if newest.last == last else newest]
            spells[key] = older + kept
        return History(self.points[:-1], {key: own for key, own in spells.items() if own})

    def joined(self, other: "History") -> "History":
        """Return a history with the nights of both, each once."""
        points = [point for point in other.points if point not in self.points]
        if not points:
            return self
        spells: dict[tuple[str, str, str], list[Spell]] = {}
        for key in {**self.spells, **other.spells}:
            both = [*other.spells.get(key, ()), *self.spells.get(key, ())]
            ends = [each._replace(first=when, last=when) for each in both for when in each[:2]]
            for end in sorted(ends, key=lambda each: each.first):
                _continue(spells.setdefault(key, []), end)
        return History(sorted(points + self.points, key=lambda point: point.written)[-MOST_NIGHTS:], spells)

    def stored(self) -> StoredHistory:
        """Return it as a site's report.json holds it."""
        return StoredHistory(self.points, [(*key, own) for key, own in self.spells.items()])


def totals_of(night: Night) -> NightTotals:
    """Count a night's verdicts and findings."""
    counts = Counter(result.verdict for result in night.results.values())
    return NightTotals(night.written, dict(counts), sum(len(swept.findings) for swept in night.sweeps.values()))


def _continue(spells: list[Spell], one_night: Spell) -> None:
    """Add a night to the spells. It lengthens the last one if its verdict and release are the same."""
    if spells and spells[-1][2:] == one_night[2:]:
        spells[-1] = spells[-1]._replace(last=one_night.last)
    else:
        spells.append(one_night)


def from_previous(files: Sequence[ResultsFile]) -> tuple[Night | None, History]:
    """Return the night before, and the history up to it. Plain results files are a history of one night."""
    if not files:
        return None, History()
    night = merge(files)
    for file in files:
        if file.site:
            if (stored := file.site.history) is None:
                raise UsageError(f"{file.path}: history: is damaged")
            spells = {(case, env, device): own for case, env, device, own in stored.spells if own}
            return night, History(stored.nights, spells)
    return night, History().extended(night)
