"""The numbers behind the site's heat maps and its trend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tensorcase.model import dtypes, layouts
from tensorcase.report.history import History, Point
from tensorcase.report.night import Swept, worst_first

ORDERS = {"dtypes": dtypes.ALL, "layouts": (layouts.CONTIGUOUS, *layouts.FAMILIES, *layouts.COMBINED)}
TREND_HEIGHT = 100


@dataclass(frozen=True)
class HeatMap:
    title: str
    columns: list[str]
    rows: list[tuple[str, list[str]]]  # an operator, and for each column passed, excused, refused, failed or untested
    links: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by operator and column, a finding's id


def heat_map(swept: Swept, key: str) -> HeatMap:
    """A finding marks its own check's cells, whether or not the grid met it again.

    Any other failure counts only if the operator has a finding: one that did not recur alone says nothing.
    """
    links: dict[tuple[str, str], str] = {}
    worst: dict[str, str] = {}
    for finding in reversed(worst_first(swept.findings)):
        worst[finding["op"]] = finding["id"]
        links |= {(finding["op"], column): finding["id"] for column in _columns_of(finding.get("check") or {})[key]}
    for op, counts in swept.coverage.items():
        failed = [column for column, cell in counts[key].items() if cell.get("failed") and op in worst]
        links = {(op, column): worst[op] for column in failed} | links if failed else links
    used = {name for counts in swept.coverage.values() for name in counts[key]} | {column for _, column in links}
    columns = [name for name in ORDERS[key] if name in used] + sorted(used.difference(ORDERS[key]))

    def state(op: str, column: str) -> str:
        cell = swept.coverage[op][key].get(column, {}) if op in swept.coverage else {}
        return (
            "failed"
            if (op, column) in links
            else next((each for each in ("passed", "excused", "refused") if cell.get(each)), "untested")
        )

    rows = [
        (op, [state(op, column) for column in columns]) for op in sorted({*swept.coverage, *(op for op, _ in links)})
    ]
    return HeatMap(f"Operator by {key.removesuffix('s')}", columns, rows, links)


def _columns_of(check: Mapping[str, Any]) -> dict[str, set[str]]:
    """A results file may come from another release, so its check is read only as far as it is understood."""
    given = check.get("operands")
    operands = [each for each in given.values() if isinstance(each, dict)] if isinstance(given, dict) else []
    named = {
        str(each)
        for each in (check.get("gradient"), check.get("out"), *(one.get("layout") for one in operands))
        if each
    }
    odd = {layouts.plain_name(each) for each in named - {layouts.CONTIGUOUS}}
    kinds = {str(each.get("dtype")) for each in operands if not each.get("usual")}
    return {"dtypes": kinds & set(dtypes.ALL), "layouts": odd or ({layouts.CONTIGUOUS} if operands else set())}


@dataclass(frozen=True)
class Bar:
    point: Point
    segments: list[tuple[str, float, float]]  # a class of verdicts, and its top and height


def _heights(history: History) -> list[dict[str, int]]:
    classes = {"reproduced": ["reproduced"], "ok": ["ok"], "broken": ["changed", "flaky", "broken"]}
    return [
        {name: sum(point.verdicts.get(each, 0) for each in members) for name, members in classes.items()}
        for point in history.points
    ]


def top_of(history: History) -> int:
    """The count at the top of the trend's axis: a round one, whose half is whole."""
    most = max([1, *(sum(each.values()) for each in _heights(history))])
    step: int = 2 * 10 ** max(0, len(str(most // 2)) - 1)
    return -(-most // step) * step


def trend(history: History) -> list[Bar]:
    heights, scale = _heights(history), TREND_HEIGHT / top_of(history)
    bars = []
    for point, counts in zip(history.points, heights, strict=True):
        top, segments = float(TREND_HEIGHT), []
        for name, count in counts.items():
            top -= count * scale
            segments += [(name, round(top, 2), round(count * scale, 2))] * bool(count)
        bars.append(Bar(point, segments))
    return bars
