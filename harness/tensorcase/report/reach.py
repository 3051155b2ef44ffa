"""How much a sweep looked at, from its `coverage`. The command and the report judge that alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tensorcase.text import counted

# Lists of operators that keep a sweep from being green, by their keys in a results file.
UNRESOLVED = {
    "unexplained": "Failures that recur, but that no script shows",
    "unexamined": "Failures that the budget left no time to examine",
}


@dataclass(frozen=True)
class InMode:
    ran: int
    refused: int
    tested: int  # operators
    unreached: int
    offered: int


@dataclass(frozen=True)
class Reach:
    offered: int  # the operators that were chosen, less those that the release lacks
    lacking: int
    tested: int
    unreached: list[str]  # the budget ended before them
    never_ran: dict[str, str]  # "OPERATOR: FIELD" for each reference or form that was tried in vain, and why
    modes: dict[str, "InMode"]  # other than eager

    @property
    def thin(self) -> bool:
        return self.under_half or bool(self.thin_modes)

    @property
    def under_half(self) -> bool:
        return 2 * self.tested < self.offered

    @property
    def thin_modes(self) -> list[str]:
        """A mode may refuse most operators, but it must have been asked."""
        return [name for name, each in self.modes.items() if 2 * each.unreached > each.offered or not each.ran]

    def __str__(self) -> str:
        told = f"{self.tested:,} of {counted(self.offered, 'operator')}"
        return f"{told} (the release seems to lack {self.lacking} more)" if self.lacking else told


def of(coverage: Mapping[str, Mapping[str, Any]]) -> Reach:
    lacking = sum(
        not each["ran"] and str(each.get("refusal")).startswith("AttributeError") for each in coverage.values()
    )
    by_mode = [each.get("modes", {}) for each in coverage.values()]
    modes = dict.fromkeys(mode for each in by_mode for mode in each if mode != "eager")
    return Reach(
        len(coverage) - lacking,
        lacking,
        sum(bool(each["ran"]) and not each.get("untested") for each in coverage.values()),
        sorted(op for op, each in coverage.items() if not (each["ran"] or each["refused"] or each.get("checks"))),
        {name: why for _, each in sorted(coverage.items()) for name, why in each.get("never_ran", {}).items()},
        {mode: _in_mode([each[mode] for each in by_mode if mode in each]) for mode in modes},
    )


def _in_mode(operators: Sequence[Mapping[str, int]]) -> InMode:
    ran = [sum(each.get(status, 0) for status in ("passed", "failed", "excused")) for each in operators]
    refused = sum(each.get("refused", 0) for each in operators)
    return InMode(sum(ran), refused, sum(map(bool, ran)), sum(not each for each in operators), len(operators))


def mostly_excused(coverage: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The operators that ran, and still were not tested."""
    return sorted(op for op, each in coverage.items() if each["ran"] and each.get("untested"))


def gaps(coverage: Mapping[str, Mapping[str, Any]], environment: Mapping[str, Any]) -> dict[str, list[str]]:
    """All that a sweep leaves open, by a title for each kind."""
    reached, operators = of(coverage), sorted(coverage.items())
    found = {
        "Operators that the budget ended before": reached.unreached,
        "Operators whose every check was refused": [
            op for op, each in operators if each["refused"] and not each["ran"]
        ],
        "Operators whose checks were mostly excused": mostly_excused(coverage),
        "Operators whose grid is unfinished": [
            op for op, each in operators if each["ran"] and not each.get("grid_finished")
        ],
        **{
            f"Operators not tried in the mode {mode}": [
                op for op, each in operators if each.get("modes", {}).get(mode) == {}
            ]
            for mode in reached.modes
        },
        "References and forms that never ran": [f"{name} ({why})" for name, why in reached.never_ran.items()],
        **{title: list(map(str, environment.get(key) or ())) for key, title in UNRESOLVED.items()},
    }
    return {title: names for title, names in found.items() if names}
