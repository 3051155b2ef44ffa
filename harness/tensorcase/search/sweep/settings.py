"""What a sweep has been asked to do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tensorcase import frameworks
from tensorcase.errors import UsageError
from tensorcase.model.modes import MODES
from tensorcase.operators import built_in, counterparts, operator_names
from tensorcase.operators.specification import Operator, short_name
from tensorcase.search.sweep import declared
from tensorcase.search.sweep.declared import Declarations

DEFAULT_BUDGET = 60.0
MOST_CHECKS = 10**9


@dataclass(frozen=True)
class Settings:
    """The options of a sweep: its operators, modes, budget and seed, and when it stops."""

    budget: float
    seed: int = 0
    ops: Sequence[str] = ()
    operators_file: str | None = None
    save: str | None = None
    fresh: bool = False  # the known findings are ignored
    modes: Sequence[str] = ()
    replay: bool = False  # only the known findings are tried
    checks: int | None = None  # after which the search of an environment stops, if the budget has not ended it
    first_finding: bool = False  # the search of an environment stops once it has a new finding
    peers: Mapping[str, str] = field(default_factory=dict)  # the other framework that each is swept against

    def between(self, other: str, framework: str) -> "Settings":
        """Return the settings of a sweep of one framework against another, which must share the operators."""
        if self.operators_file:
            raise UsageError(f"--against: {self.operators_file} declares no operator of {other}. Choose a release.")
        if "eager" not in self.chosen_modes:
            raise UsageError("--against: two frameworks are compared only in the mode eager.")
        settings = replace(self, peers={framework: other, other: framework})
        if not replace(settings, ops=()).operators(framework):
            raise UsageError(f"--against: {framework} and {other} have no operator in common.")
        for name in self.ops:
            if not replace(settings, ops=[name]).operators(framework):
                raise UsageError(f"--op {name}: {framework} and {other} share no specification of it.")
        return settings

    def for_share(self, number: int, count: int) -> "Settings":
        """Return the settings of one of `count` processes, among which the checks are dealt out."""
        if self.checks is None:
            return self
        return replace(self, checks=len(range(number, self.checks, count)))

    @property
    def chosen_modes(self) -> list[str]:
        """Return the chosen modes in the order that they run, the cheapest first."""
        return [mode for mode in MODES if mode in (self.modes or ["eager"]) or "all" in self.modes]

    def declarations(self) -> Declarations:
        return (
            declared.read(Path(self.operators_file)) if self.operators_file else Declarations(built_in.operators(), [])
        )

    def operators(self, framework: str) -> dict[str, list[Operator]]:
        """Return each chosen operator's signatures, under the framework's own name for it."""
        chosen: dict[str, list[Operator]] = {}
        everything = self.declarations().operators
        wanted = {each.name for name in self.ops for each in operator_names.find(name, everything, framework)}
        for each in everything:
            is_shared = framework not in self.peers or counterparts.of(each, self.peers[framework])
            if framework in each.spellings and (each.name in wanted or not self.ops) and is_shared:
                named = each.named_for(framework)
                chosen.setdefault(short_name(named.name), []).append(named)
        return chosen

    def check(self, framework_names: set[str]) -> None:
        """Raise UsageError unless these settings make sense for a sweep of these frameworks."""
        if not 0 < self.budget < math.inf:
            raise UsageError(f"--budget is {self.budget:g}, but should be a positive number of seconds")
        if self.checks is not None and not 0 < self.checks <= MOST_CHECKS:
            raise UsageError(f"--checks is {self.checks}, but should be a whole number from 1 to {MOST_CHECKS:,}")
        if self.replay and (self.checks or self.first_finding):
            option = "--checks" if self.checks else "--first-finding"
            raise UsageError(f"{option} stops a search, and --replay makes none. Choose one.")
        if self.replay and self.fresh:
            raise UsageError("--replay tries only the known findings, and --fresh ignores them. Choose one.")
        if unknown := [mode for mode in self.modes if mode not in (*MODES, "all")]:
            raise UsageError(f"--mode {unknown[0]}: there is no such mode. Choose from {', '.join(MODES)} and all.")
        offered = {
            "eager",
            "all",
            *(mode for each in framework_names for mode in frameworks.create(each, "cpu").emitter_class.modes),
        }
        if lacking := [mode for mode in self.modes if mode not in offered]:
            raise UsageError(f"--mode {lacking[0]}: {' or '.join(sorted(framework_names))} has no such mode.")
        everything = self.declarations().operators
        spelt = [
            (each, framework) for each in everything for framework in framework_names if framework in each.spellings
        ]
        names = {short_name(name) for each, framework in spelt for name in (each.name, each.named_for(framework).name)}
        chosen = " or ".join(sorted(framework_names))
        if not names:
            raise UsageError(
                f"{self.operators_file} has no operator of {chosen}. Choose an environment of its framework."
            )
        for name in self.ops:
            if not any(operator_names.find(name, everything, framework) for framework in framework_names):
                raise UsageError(f"--op {name}: {chosen} has no such operator.{operator_names.nearest(name, names)}")
