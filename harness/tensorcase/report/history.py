"""What is carried from one night to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorcase.errors import UsageError
from tensorcase.report import night as nights
from tensorcase.report.night import Night
from tensorcase.report.reader import Document

MOST_NIGHTS = 90
UNINFORMATIVE = ("broken", "not-run")


class Spell(NamedTuple):
    """Consecutive nights with one verdict on one release. Nights are named by when their results were written."""

    first: str
    last: str
    verdict: str
    version: str | None


class Point(NamedTuple):
    written: str
    verdicts: dict[str, int]
    findings: int


@dataclass
class History:
    points: list[Point] = field(default_factory=list)
    spells: dict[tuple[str, str, str], list[Spell]] = field(default_factory=dict)

    def last_word(self, key: tuple[str, str, str]) -> Spell | None:
        """The latest verdict on the bug itself, so that a broken night does not hide a change."""
        return next((each for each in reversed(self.spells.get(key, ())) if each.verdict not in UNINFORMATIVE), None)

    def extended(self, night: Night) -> "History":
        points = [*self.points, point_of(night)][-MOST_NIGHTS:]
        oldest = min(point.written for point in points)
        spells = {key: [each for each in old if each.last >= oldest][-MOST_NIGHTS:] for key, old in self.spells.items()}
        for key, result in night.results.items():
            _continue(spells.setdefault(key, []), Spell(night.written, night.written, result.verdict, result.version))
        return History(points, {key: own for key, own in spells.items() if own})

    def without_last(self) -> "History":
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
        """The nights of both, each once."""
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

    def as_json(self) -> dict[str, Any]:
        return {"nights": self.points, "spells": [[*key, own] for key, own in self.spells.items()]}


def point_of(night: Night) -> Point:
    counts = Counter(result.verdict for result in night.results.values())
    return Point(night.written, dict(counts), sum(len(swept.findings) for swept in night.sweeps.values()))


def _continue(spells: list[Spell], one_night: Spell) -> None:
    if spells and spells[-1][2:] == one_night[2:]:
        spells[-1] = spells[-1]._replace(last=one_night.last)
    else:
        spells.append(one_night)


def _count(value: Any) -> int:
    if not 0 <= value < 2**53:
        raise ValueError
    return int(value)


def from_previous(documents: Sequence[Document]) -> tuple[Night | None, History]:
    """The night before, and the history up to it. Plain results files are a history of one night."""
    if not documents:
        return None, History()
    night = nights.merge(documents)
    site = next((each for each in documents if each.get("command") == "report"), None)
    if site is None:
        return night, History().extended(night)
    try:
        stored = site["history"]
        points = [
            Point(str(when), {str(k): _count(n) for k, n in counts.items()}, _count(found))
            for when, counts, found in stored["nights"]
        ]
        spells = {
            (str(case), str(env), str(device)): [
                Spell(str(a), str(b), str(verdict), v and str(v)) for a, b, verdict, v in own
            ]
            for case, env, device, own in stored["spells"]
            if own
        }
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise UsageError(f"{site['path']}: history: is damaged") from None
    return night, History(points, spells)
