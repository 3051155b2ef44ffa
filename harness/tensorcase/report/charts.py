"""The numbers behind the site's heat maps and its trend."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from tensorcase.model import dtypes, layouts
from tensorcase.report.documents import NightTotals
from tensorcase.report.history import History
from tensorcase.report.night import MergedSweep, worst_first
from tensorcase.search.sweep.records import FindingEntry

Axis = Literal["dtypes", "layouts"]
ORDERS = {"dtypes": dtypes.ALL, "layouts": (layouts.CONTIGUOUS, *layouts.FAMILIES, *layouts.COMBINED)}
TREND_HEIGHT = 100


@dataclass(frozen=True)
class HeatMap:
    """A table with the state of each operator in each dtype or layout."""

    title: str
    columns: list[str]
    rows: list[tuple[str, list[str]]]  # an operator, and for each column passed, excused, refused, failed or untested
    links: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by operator and column, a finding's id


class _OperandOutline(Struct):
    """The fields of a stored operand that a chart needs."""

    dtype: str | None = None
    layout: str | None = None
    usual: str | None = None


class _CheckOutline(Struct):
    """What a heat map needs of a finding's check. It may be another release's, so it is not read as a `Program`."""

    operands: dict[str, _OperandOutline] = {}
    gradient: str | None = None
    out: str | None = None


def heat_map(swept: MergedSweep, axis: Axis) -> HeatMap:
    """Return a sweep's operators against dtypes or layouts.

    A finding marks its own check's cells, whether or not the grid met it again. Any other failure counts only if the
    operator has a finding: one that did not recur alone says nothing.
    """
    tables = {op: each.dtypes if axis == "dtypes" else each.layouts for op, each in swept.coverage.items()}
    links: dict[tuple[str, str], str] = {}
    worst: dict[str, str] = {}
    for finding in reversed(worst_first(swept.findings)):
        worst[finding.op] = finding.id
        links |= {(finding.op, column): finding.id for column in _columns_of(finding, axis)}
    for op, table in tables.items():
        for column, cell in table.items():
            if cell.get("failed") and op in worst:
                links.setdefault((op, column), worst[op])
    used = {name for table in tables.values() for name in table} | {column for _, column in links}
    columns = [name for name in ORDERS[axis] if name in used] + sorted(used.difference(ORDERS[axis]))

    def state(op: str, column: str) -> str:
        if (op, column) in links:
            return "failed"
        cell = tables.get(op, {}).get(column, {})
        return next((each for each in ("passed", "excused", "refused") if cell.get(each)), "untested")

    rows = [(op, [state(op, column) for column in columns]) for op in sorted({*tables, *(op for op, _ in links)})]
    return HeatMap(f"Operator by {axis.removesuffix('s')}", columns, rows, links)


def _columns_of(finding: FindingEntry, axis: Axis) -> set[str]:
    """Return the dtypes or the layouts of a finding's check. There are none if its form is not understood."""
    try:
        check = msgspec.convert(finding.check, _CheckOutline)
    except (msgspec.ValidationError, UnicodeEncodeError):
        return set()
    operands = check.operands.values()
    if axis == "dtypes":
        return {str(each.dtype) for each in operands if not each.usual} & set(dtypes.ALL)
    named = {each for each in (check.gradient, check.out, *(operand.layout for operand in operands)) if each}
    odd = {layouts.plain_name(each) for each in named - {layouts.CONTIGUOUS}}
    return odd or ({layouts.CONTIGUOUS} if operands else set())


@dataclass(frozen=True)
class Bar:
    """One night of the trend."""

    point: NightTotals
    segments: list[tuple[str, float, float]]  # a class of verdicts, and its top and height


def _heights(history: History) -> list[dict[str, int]]:
    """Return each night's count of results in each class of verdicts."""
    classes = {"reproduced": ["reproduced"], "ok": ["ok"], "broken": ["changed", "flaky", "broken"]}
    return [
        {name: sum(point.verdicts.get(each, 0) for each in members) for name, members in classes.items()}
        for point in history.points
    ]


def top_of(history: History) -> int:
    """Return the count at the top of the trend's axis: a round one, whose half is whole."""
    most = max([1, *(sum(each.values()) for each in _heights(history))])
    step: int = 2 * 10 ** max(0, len(str(most // 2)) - 1)
    return -(-most // step) * step


def trend(history: History) -> list[Bar]:
    """Return a stacked bar for each night."""
    scale = TREND_HEIGHT / top_of(history)
    bars = []
    for point, counts in zip(history.points, _heights(history), strict=True):
        top = float(TREND_HEIGHT)
        segments = []
        for name, count in counts.items():
            top -= count * scale
            if count:
                segments.append((name, round(top, 2), round(count * scale, 2)))
        bars.append(Bar(point, segments))
    return bars
