"""What a sweep really did with one operator."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorcase.sweep.bench import Report
from tensorcase.sweep.checks import Check
from tensorcase.worker.sweep import dtypes, layouts


def mix(check: Check) -> tuple[str, ...]:
    return check.get("form", "call"), *(each["dtype"] for each in check["operands"].values())


@dataclass
class Coverage:
    statuses: Counter[str] = field(default_factory=Counter)
    by_dtype: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_layout: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    backward: int = 0
    refusal: str | None = None
    grid_finished: bool = False
    drawn_rounds: int = 0
    _by_mix: dict[tuple[str, ...], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def absent(self) -> bool:
        """Whether the release seems to lack the operator altogether."""
        return set(self.statuses) == {"refused"} and str(self.refusal).startswith("AttributeError")

    def refused_mixes(self) -> set[tuple[str, ...]]:
        """The mixes of dtypes that have been refused more than once, and never accepted."""
        return {each for each, counts in self._by_mix.items() if counts["refused"] == counts.total() > 1}

    def count(self, check: Check, report: Report) -> None:
        status, operands = report["status"], check["operands"].values()
        self.statuses[status] += 1
        self._by_mix[mix(check)][status] += 1
        self.backward += report.get("backward", False)
        if status == "refused" and self.refusal is None:
            self.refusal = " ".join(report["text"].split())
        if status == "passed" and any(0 in each["shape"] for each in operands):
            return  # with nothing to compute, a kernel that does not exist is never looked for
        kinds = {each["dtype"] for each in operands if "usual" not in each}
        asked = any("layout" in each for each in operands) or "gradient" in check or "out" in check
        # A mix says nothing of any one dtype, nor does a refused layout; and the reverse.
        if len(kinds) == 1 and not asked and kinds.isdisjoint(dtypes.SCALARS):
            self.by_dtype[kinds.pop()][status] += 1
        elif len(kinds) > 1 or not asked:
            return
        for layout in report["reached"] if asked else [layouts.CONTIGUOUS]:
            self.by_layout[layouts.plain_name(layout)][status] += 1


def as_json(parts: Sequence[Coverage]) -> dict[str, Any]:
    """The sum over an operator's signatures."""

    def merged(tables: Iterable[dict[str, Counter[str]]]) -> dict[str, dict[str, int]]:
        total: dict[str, Counter[str]] = defaultdict(Counter)
        for table in tables:
            for name, counts in table.items():
                total[name] += counts
        return {name: dict(counts) for name, counts in total.items()}

    statuses = sum((part.statuses for part in parts), Counter[str]())
    ran = statuses["passed"] + statuses["failed"]
    return {
        "checks": statuses.total(),
        "ran": ran,
        "refused": statuses["refused"],
        "failed": statuses["failed"],
        "backward": sum(part.backward for part in parts),
        "untested": not ran,
        "refusal": next((part.refusal for part in parts if part.refusal), None),
        "grid_finished": all(part.grid_finished for part in parts),
        "drawn_rounds": max(part.drawn_rounds for part in parts),
        "dtypes": merged(part.by_dtype for part in parts),
        "layouts": merged(part.by_layout for part in parts),
    }
