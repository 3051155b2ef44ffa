"""What is carried from one night to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorcase.errors import UsageError
from tensorcase.report import night as nights
from tensorcase.report.night import Night
from tensorcase.report.reading import Document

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
        counts = Counter(result.verdict for result in night.results.values())
        found = sum(len(swept.findings) for swept in night.sweeps.values())
        points = [*self.points, Point(night.written, dict(counts), found)][-MOST_NIGHTS:]
        oldest = min(point.written for point in points)
        spells = {key: [each for each in old if each.last >= oldest][-MOST_NIGHTS:] for key, old in self.spells.items()}
        for key, result in night.results.items():
            own = spells.setdefault(key, [])
            if own and (own[-1].verdict, own[-1].version) == (result.verdict, result.version):
                own[-1] = own[-1]._replace(last=night.written)
            else:
                own.append(Spell(night.written, night.written, result.verdict, result.version))
        return History(points, {key: own for key, own in spells.items() if own})

    def as_json(self) -> dict[str, Any]:
        return {"nights": self.points, "spells": [[*key, own] for key, own in self.spells.items()]}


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
        }
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise UsageError(f"{site['path']}: history: is damaged") from None
    return night, History(points, spells)
