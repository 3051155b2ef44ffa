"""One process's share of a sweep: each of its modes in turn, with a part of the budget."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tensorcase.known_bugs.known import Known
from tensorcase.model.modes import EVERY, MODES
from tensorcase.operators.specification import short_name
from tensorcase.runtime.environments.cache import Progress
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.sweep import coverage
from tensorcase.search.sweep.collector import Entry, Findings
from tensorcase.search.sweep.first_finding import FirstFinding
from tensorcase.search.sweep.rounds import Sweep
from tensorcase.search.sweep.settings import Settings

LEAST_PART = 0.5  # of its share, which a mode keeps however long the failures of earlier ones took


class Stages:
    def __init__(
        self,
        checker: Checker,
        operators: Mapping[str, BoundOperator],
        settings: Settings,
        known: Sequence[Known],
        findings: Callable[[Checker], Findings],
        progress: Progress,
        first_finding: FirstFinding,
    ) -> None:
        self._first_finding = first_finding
        self._settings, self._known, self._progress = settings, known, progress
        self._operators, self._sweeps = operators, list[Sweep]()
        is_whole = not (settings.ops or settings.operators_file or settings.replay) and "eager" in settings.chosen_modes
        self._functions = checker.public_functions() if is_whole and not checker.share else {}
        checkers = {mode: replace(checker, mode=mode) for mode in settings.chosen_modes}
        self._checkers = {mode: each for mode, each in checkers.items() if each.has_mode(mode)}
        self._lacking = [mode for mode in checkers if mode not in self._checkers and mode in settings.modes]
        self._findings = {mode: findings(each) for mode, each in self._checkers.items()}

    def rounds(self) -> Iterator[tuple[BoundOperator, int, int]]:
        """Runs each round's part of the grid. Then gives each operator, with how many checks to draw and their seed."""
        if self._settings.replay:
            self._replay()
            return
        stages = [(mode, stage) for mode in self._checkers for stage in (MODES[mode].screen, mode) if stage]
        shares = [EVERY[stage].share for _, stage in stages]
        left = self._settings.budget
        for number, (mode, stage) in enumerate(stages):
            fair = self._settings.budget * shares[number] / sum(shares)
            budget = max(left * shares[number] / sum(shares[number:]), LEAST_PART * fair)
            checker, findings = self._checkers[mode], self._findings[mode]
            tell = self._progress if mode == "eager" else lambda line, mode=mode: self._progress(f"{mode}: {line}")
            sweep = Sweep(
                checker,
                self._operators,
                findings,
                stage,
                budget=budget,
                seed=self._settings.seed,
                progress=tell,
                most_checks=self._part_of_checks_left(shares[number] / sum(shares[number:])),
                is_stopped=self._is_stopped_by_finding,
            )
            self._sweeps.append(sweep)
            granted = checker.seconds_left
            if not number:
                sweep.drop_missing_forms()
            if stage == (MODES[mode].screen or mode):
                sweep.replay(self._known)
            yield from sweep.rounds()
            left -= granted - checker.seconds_left

    def _part_of_checks_left(self, part: float) -> int | None:
        if self._settings.checks is None:
            return None
        return math.ceil(part * (self._settings.checks - sum(each.checks for each in self._sweeps)))

    def _is_stopped_by_finding(self) -> bool:
        return self._settings.first_finding and self._first_finding.is_made

    def _stopped_by(self) -> str | None:
        """The option that ended the search before its budget did."""
        if self._is_stopped_by_finding():
            return "first-finding"
        return "checks" if self._part_of_checks_left(1) == 0 else None

    def _replay(self) -> None:
        deadline = time.monotonic() + self._settings.budget
        for mode, findings in self._findings.items():
            checker = self._checkers[mode]
            checker.deadline = deadline
            self._progress(f"replaying the known findings{'' if mode == 'eager' else f' of {mode}'}")
            findings.replay(self._known, checker.seconds_left, alone=True)
            deadline = checker.deadline

    def _in_lacking_modes(self) -> list[dict[str, Any]]:
        """A replay says of these, too, that the release cannot run them."""
        lacking = set(self._settings.chosen_modes) - set(self._checkers) if self._settings.replay else ()
        found = [each.finding for each in self._known if each.finding.check.mode in lacking]
        return [Entry(each, "unsupported").to_json() for each in found if each.op in self._operators]

    def submit(self, check: Check) -> None:
        self._sweeps[-1].submit(check)

    @property
    def news(self) -> list[str]:
        """Each finding that is new, or has gone."""
        return [line for each in self._findings.values() for line in each.news()]

    def as_json(self) -> dict[str, Any]:
        by_operator = {short_name(name): list[coverage.Coverage]() for name in self._operators}
        for sweep in self._sweeps:
            for name, counts in sweep.coverage.items():
                by_operator[short_name(name)].append(counts)
        parts = [each.as_json() for each in self._findings.values()]
        lists = "unconfirmed", "unexplained", "unexamined", "undecided"
        return {
            "findings": [*(entry for part in parts for entry in part["findings"]), *self._in_lacking_modes()],
            **{key: [entry for part in parts for entry in part[key]] for key in lists},
            "unreplayed": sum(part["unreplayed"] for part in parts),
            "stopped_by": self._stopped_by(),
            "lacking_modes": self._lacking,
            "functions": self._functions,
            "coverage": {op: coverage.as_json(counts) for op, counts in by_operator.items() if counts},
        }
