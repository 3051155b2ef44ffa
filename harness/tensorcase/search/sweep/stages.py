"""One process's share of a sweep: each of its modes in turn, with a part of the budget."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from tensorcase.known_bugs.differences import Comparison
from tensorcase.known_bugs.findings.store import Known
from tensorcase.model.modes import EVERY, MODES
from tensorcase.operators.specification import short_name
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.sweep import coverage
from tensorcase.search.sweep.collector import Findings
from tensorcase.search.sweep.first_finding import FirstFinding
from tensorcase.search.sweep.outcome import Entry, PartialOutcome
from tensorcase.search.sweep.peer import Peer
from tensorcase.search.sweep.rounds import Rounds
from tensorcase.search.sweep.settings import Settings
from tensorcase.streams import Progress

LEAST_PART = 0.5  # of its share, which a mode keeps however long the failures of earlier ones took


class Stages:
    """The stages of a share: for each mode its screen, if it has one, and then the mode itself."""

    def __init__(
        self,
        checker: Checker,
        operators: Mapping[str, BoundOperator],
        settings: Settings,
        known: Sequence[Known],
        findings: Callable[[Checker], Findings],
        progress: Progress,
        first_finding: FirstFinding,
        peer: Peer | None = None,
    ) -> None:
        self._peer = peer
        self._first_finding = first_finding
        self._settings = settings
        self._known = known
        self._progress = progress
        self._operators = operators
        self._searches: list[Rounds] = []  # one for each stage that has begun
        is_whole = not (settings.ops or settings.operators_file or settings.replay or peer)
        is_whole = is_whole and "eager" in settings.chosen_modes
        self._functions = checker.public_functions() if is_whole and not checker.share else {}
        checkers = {mode: replace(checker, mode=mode) for mode in settings.chosen_modes}
        self._checkers = {mode: each for mode, each in checkers.items() if each.has_mode(mode)}
        self._lacking = [mode for mode in checkers if mode not in self._checkers and mode in settings.modes]
        self._findings = {mode: findings(each) for mode, each in self._checkers.items()}

    def rounds(self) -> Iterator[tuple[BoundOperator, int, int]]:
        """Run each round's part of the grid, then yield each operator with how many checks to draw and their seed."""
        if self._settings.replay:
            self._replay()
        else:
            yield from self._search()
        if self._peer:
            self._ask(self._peer)

    def _ask(self, peer: Peer) -> None:
        """Note on each finding what the other framework does with its call."""
        entries = [entry for each in self._findings.values() for entry in each.outcome().entries]
        present = [entry for entry in entries if entry.status in ("new", "known")]
        for entry, others in zip(present, peer.verdicts([entry.finding for entry in present]), strict=True):
            entry.finding = entry.finding._replace(others=others)

    def _search(self) -> Iterator[tuple[BoundOperator, int, int]]:
        stages = [(mode, stage) for mode in self._checkers for stage in (MODES[mode].screen, mode) if stage]
        shares = [EVERY[stage].share for _, stage in stages]
        left = self._settings.budget
        for number, (mode, stage) in enumerate(stages):
            fair = self._settings.budget * shares[number] / sum(shares)
            budget = max(left * shares[number] / sum(shares[number:]), LEAST_PART * fair)
            checker, findings = self._checkers[mode], self._findings[mode]
            tell = self._progress if mode == "eager" else lambda line, mode=mode: self._progress(f"{mode}: {line}")
            search = Rounds(
                checker,
                self._operators,
                findings,
                stage,
                budget=budget,
                seed=self._settings.seed,
                progress=tell,
                most_checks=self._part_of_checks_left(shares[number] / sum(shares[number:])),
                is_stopped=self._is_stopped_by_finding,
                peer=self._peer,
            )
            self._searches.append(search)
            granted = checker.seconds_left
            if not number:
                search.drop_missing_forms()
            if stage == (MODES[mode].screen or mode):
                search.replay(self._known)
            yield from search.rounds()
            left -= granted - checker.seconds_left

    def _part_of_checks_left(self, part: float) -> int | None:
        if self._settings.checks is None:
            return None
        return math.ceil(part * (self._settings.checks - sum(each.checks for each in self._searches)))

    def _is_stopped_by_finding(self) -> bool:
        return self._settings.first_finding and self._first_finding.is_made

    def _stopped_by(self) -> str | None:
        """Return the option that ended the search before its budget did, if any."""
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

    def _in_lacking_modes(self) -> list[Entry]:
        """Return the known findings of modes that the release lacks. A replay says that it cannot run these either."""
        lacking = set(self._settings.chosen_modes) - set(self._checkers) if self._settings.replay else ()
        found = [each.finding for each in self._known if each.finding.check.mode in lacking]
        return [Entry(each, "unsupported") for each in found if each.op in self._operators]

    def submit(self, check: Check) -> None:
        """Queue a drawn check in the present stage."""
        self._searches[-1].submit(check)

    @property
    def news(self) -> list[str]:
        """A line for each finding that is new, or has gone."""
        return [line for each in self._findings.values() for line in each.news()]

    def outcome(self) -> PartialOutcome:
        """Return what this share has come to so far."""
        by_operator = {short_name(name): list[coverage.Tally]() for name in self._operators}
        for search in self._searches:
            for name, tally in search.tallies.items():
                by_operator[short_name(name)].append(tally)
        outcome = PartialOutcome(
            coverage={op: coverage.total(tallies) for op, tallies in by_operator.items() if tallies},
            lacking_modes=self._lacking,
            functions=self._functions,
            stops={self._stopped_by()},
            comparison=self._peer.comparison() if self._peer else Comparison(),
            compared=dict(self._peer.compared) if self._peer else None,
        )
        for each in self._findings.values():
            outcome.add(each.outcome())
        outcome.entries += self._in_lacking_modes()
        return outcome
