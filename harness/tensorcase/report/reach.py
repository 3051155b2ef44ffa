"""How much a sweep looked at, from its `coverage`. The command and the report judge that alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tensorcase.report.documents import SweptEnvironment
from tensorcase.search.sweep.records import Counts, Coverage, ran
from tensorcase.text import counted

UNEXPLAINED = "Failures that recur, but that no script shows"
UNEXAMINED = "Failures that the budget left no time to examine"


@dataclass(frozen=True)
class ModeReach:
    """How much a sweep looked at in one mode."""

    ran: int  # checks
    refused: int
    tested: int  # operators
    unreached: int
    offered: int


@dataclass(frozen=True)
class Reach:
    """How many of its operators a sweep tested. As text, it is a phrase such as "2 of 3 operators"."""

    offered: int  # the operators that were chosen, less those that the release lacks
    lacking: int
    tested: int
    unreached: list[str]  # the budget ended before them
    never_ran: dict[str, str]  # "OPERATOR: FIELD" for each reference or form that was tried in vain, and why
    modes: dict[str, ModeReach]  # other than eager

    @property
    def thin(self) -> bool:
        """Whether it looked at too little to be called green."""
        return self.under_half or bool(self.thin_modes)

    @property
    def under_half(self) -> bool:
        return 2 * self.tested < self.offered

    @property
    def thin_modes(self) -> list[str]:
        """The modes in which it looked at too little. A mode may refuse most operators, but it must have been asked."""
        return [name for name, each in self.modes.items() if 2 * each.unreached > each.offered or not each.ran]

    def __str__(self) -> str:
        told = f"{self.tested:,} of {counted(self.offered, 'operator')}"
        return f"{told} (the release seems to lack {self.lacking} more)" if self.lacking else told


def of(coverage: Mapping[str, Coverage]) -> Reach:
    """Measure the reach of a sweep from the coverage of each of its operators."""
    operators = coverage.values()
    lacking = sum(not each.ran and str(each.refusal).startswith("AttributeError") for each in operators)
    modes = dict.fromkeys(mode for each in operators for mode in each.modes if mode != "eager")
    return Reach(
        offered=len(coverage) - lacking,
        lacking=lacking,
        tested=sum(bool(each.ran) and not each.untested for each in operators),
        unreached=sorted(op for op, each in coverage.items() if not (each.ran or each.refused or each.checks)),
        never_ran={name: why for op in sorted(coverage) for name, why in coverage[op].never_ran.items()},
        modes={mode: _in_mode([each.modes[mode] for each in operators if mode in each.modes]) for mode in modes},
    )


def _in_mode(operators: Sequence[Counts]) -> ModeReach:
    return ModeReach(
        ran=sum(map(ran, operators)),
        refused=sum(each.get("refused", 0) for each in operators),
        tested=sum(bool(ran(each)) for each in operators),
        unreached=sum(not each for each in operators),
        offered=len(operators),
    )


def mostly_excused(coverage: Mapping[str, Coverage]) -> list[str]:
    """Return the operators that ran, and still were not tested."""
    return sorted(op for op, each in coverage.items() if each.ran and each.untested)


def unresolved(environment: SweptEnvironment) -> dict[str, list[str]]:
    """Return the failures that keep a sweep from being green, by a title for each kind."""
    found = {UNEXPLAINED: environment.unexplained, UNEXAMINED: environment.unexamined}
    return {title: failures for title, failures in found.items() if failures}


def gaps(coverage: Mapping[str, Coverage], environment: SweptEnvironment) -> dict[str, list[str]]:
    """Return all that a sweep leaves open, by a title for each kind."""
    reached = of(coverage)
    operators = sorted(coverage.items())
    found = {
        "Operators that the budget ended before": reached.unreached,
        "Operators whose every check was refused": [op for op, each in operators if each.refused and not each.ran],
        "Operators whose checks were mostly excused": mostly_excused(coverage),
        "Operators whose grid is unfinished": [op for op, each in operators if each.ran and not each.grid_finished],
        **{
            f"Operators not tried in the mode {mode}": [op for op, each in operators if each.modes.get(mode) == {}]
            for mode in reached.modes
        },
        "References and forms that never ran": [f"{name} ({why})" for name, why in reached.never_ran.items()],
        **unresolved(environment),
    }
    return {title: names for title, names in found.items() if names}
