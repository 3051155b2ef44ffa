"""One process's share of a sweep in one mode, in rounds of a fixed number of checks per operator."""

import hashlib
import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tensorcase.known_bugs.findings.store import Known
from tensorcase.model.judgement import Trial
from tensorcase.operators.choices import answering
from tensorcase.search import causes, grid
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check, make
from tensorcase.search.sweep import coverage
from tensorcase.search.sweep.collector import Findings
from tensorcase.search.sweep.coverage import Tally
from tensorcase.search.sweep.peer import Peer
from tensorcase.streams import Progress

# Each operator's checks in a round, from the grid and drawn. Few at first, so that a short budget reaches them all.
ROUNDS = ((2, 2), (10, 0), (34, 3), (40, 6))
LATER_ROUND = 64, 10
DRAWN_ROUND = 64  # once its grid is finished
LONGEST_EVERY = 16  # rounds, after the grid: each operator gets one check that takes seconds
COMPILED_SHARE = 4  # where each needs a new kernel, a round takes this many times fewer
GRID_BATCH = 2048  # a new child pays for its fork, and for warming each kernel up again
BATCH = 512  # of drawn checks, which take so long to draw that a larger batch might never be run
RESERVE = 0.04  # of the budget, kept for shrinking what the last batch finds
OVERTIME = 30.0  # seconds past the budget, in which failures that have been seen are still examined
PROGRESS_SECONDS = 15
LATE = "past the budget"


class Queued(NamedTuple):
    """A check that is waiting for its batch, with the rules to judge it by."""

    check: Check
    rules: Sequence[str] | None = None
    ends_round: bool = False  # it is the last of its operator's drawn checks in a round


class Rounds:
    """The search of one stage: the grid's checks and drawn ones, run in batches until the budget ends."""

    def __init__(
        self,
        checker: Checker,
        operators: Mapping[str, BoundOperator],
        findings: Findings,
        mode: str,
        *,
        budget: float,
        seed: int,
        progress: Progress,
        most_checks: int | None = None,
        is_stopped: Callable[[], bool] = lambda: False,
        peer: Peer | None = None,
    ) -> None:
        self._peer = peer
        self._operators = operators
        self._most_checks = sys.maxsize if most_checks is None else most_checks
        self._is_stopped = is_stopped
        self.checks = 0  # that have been judged, as the coverage counts them
        self._checker, self._findings, self._seed, self._progress = checker, findings, seed, progress
        self._mode, self._reserve = mode, min(10.0, budget * RESERVE)
        self.tallies: dict[str, Tally] = {}
        self._grids: dict[str, Iterator[list[Check]]] = {}
        self._longest: list[Iterator[Check]] = []
        self._pending: list[Queued] = []
        self._drawn: set[str] = set()  # in this operator's present round
        self._phase, self._told = "", time.monotonic()
        checker.deadline = time.monotonic() + budget + OVERTIME

    @property
    def _seconds_left(self) -> float:
        return self._checker.seconds_left - OVERTIME - self._reserve

    @property
    def _checks_left(self) -> int:
        return self._most_checks - self.checks

    @property
    def _goes_on(self) -> bool:
        return self._seconds_left > 0 and self._checks_left > 0 and not self._is_stopped()

    def drop_missing_forms(self) -> None:
        self._phase, operators = "trying each form", self._operators
        checks = [
            make(each, answering({"form": form}))
            for each in operators.values()
            for form in each.forms
            if form != "call" and form not in each.operator.forms  # a declared one stays, and is reported if it fails
        ]
        trials = [Trial(check.program, []) for check in checks if check]
        while trials and self._seconds_left > 0:
            judgements = self._checker.run(trials, seconds=min(self._seconds_left, self._checker.batch_seconds))
            for trial, judgement in zip(trials, judgements, strict=False):
                if judgement.status == "refused":
                    operators[trial.program.op].forms.remove(trial.program.form)
            trials = trials[len(judgements) :]
            self._tell()

    def replay(self, known: Sequence[Known]) -> None:
        self._findings.replay(known, self._seconds_left / 2)

    def rounds(self) -> Iterator[tuple[BoundOperator, int, int]]:
        """Run each round's part of the grid, then yield each operator with how many checks to draw and their seed."""
        chosen = self._operators.items()
        operators = {name: bound.in_mode(self._mode) for name, bound in chosen if bound.has_mode(self._mode)}
        self.tallies = {name: Tally(bound) for name, bound in operators.items()}
        self._grids = {name: grid.grid(bound) for name, bound in operators.items()}
        self._longest = [grid.longest(bound) for bound in operators.values()]
        yield from self._rounds()
        self._catch_up(at_end=True)

    def _rounds(self) -> Iterator[tuple[BoundOperator, int, int]]:
        for number, (listed, drawn) in enumerate(itertools.chain(ROUNDS, itertools.repeat(LATER_ROUND)), 1):
            self._phase = f"round {number}"
            scale = self._scale(number)
            self._run_grid(listed * scale)
            if not self._grids and number % LONGEST_EVERY == 0:
                self._pending += [Queued(check) for each in self._longest for check in itertools.islice(each, 1)]
            present = [each for each in self.tallies.values() if not each.absent]
            for each in present if drawn or not self._grids else ():
                if not self._goes_on:
                    return
                seed = hashlib.sha256(f"{self._seed} {each.bound.name} {number}".encode()).digest()
                queued, self._drawn = len(self._pending), set()
                yield each.bound, scale * (drawn if self._grids else DRAWN_ROUND), int.from_bytes(seed[:8])
                if len(self._pending) > queued:
                    self._pending[-1] = self._pending[-1]._replace(ends_round=True)
                if len(self._pending) >= min(BATCH - DRAWN_ROUND, self._checks_left):  # not inside a Hypothesis test
                    self._flush()
            if not (self._flush() and present):
                return

    def _scale(self, number: int) -> int:
        """Return how many times larger a round is. Those of a few operators grow, until a batch is worth its fork."""
        bounds = [each.bound for each in self.tallies.values()]
        if self._mode != "eager" or any(each.emitter.compiles for each in bounds):
            return 1
        return max(1, min(number - len(ROUNDS), BATCH // (DRAWN_ROUND * max(1, len(bounds)))))

    def _run_grid(self, size: int) -> None:
        """Run a round's part of the grid.

        A refusal can cost ten checks' time, so a mix of dtypes that earlier rounds found refused is dropped.
        """
        exhausted = []
        for name, checks in self._grids.items():
            if not self._goes_on:
                return
            counts = self.tallies[name]
            wanted = max(1, size // COMPILED_SHARE) if counts.bound.emitter.compiles else size
            taken, refused = list(itertools.islice(checks, wanted)), counts.refused_mixes()
            for check in itertools.chain.from_iterable(taken):
                if coverage.dtype_mix(check.program) not in refused:
                    self._pending.append(Queued(check, self._rules(only_of_layouts=check.program.strided)))
            if len(taken) < wanted:
                exhausted.append(name)
            if len(self._pending) >= min(GRID_BATCH, self._checks_left):
                self._flush()
        if self._flush():
            for name in [name for name in self._grids if name in exhausted or self.tallies[name].absent]:
                self.tallies[name].grid_finished = True
                del self._grids[name]

    def submit(self, check: Check) -> None:
        """Queue a drawn check. Checks travel in batches, since a fork costs as much as dozens of them."""
        if not causes.aspects(check):  # Hypothesis starts with the usual check, as the grid has done
            return
        if (key := repr(check.program._replace(seed=0))) not in self._drawn:  # Hypothesis often repeats itself
            self._drawn.add(key)
            # The other rules would blame shared memory for what its equal values do.
            self._pending.append(Queued(check, self._rules(only_of_layouts=bool(check.program.shared))))

    def _rules(self, *, only_of_layouts: bool) -> Sequence[str] | None:
        return grid.LAYOUT_RULES if only_of_layouts and self._mode == "eager" else None

    def _flush(self) -> bool:
        """Run what is queued. Returns whether all of it ran, and the search may go on."""
        while self._pending and self._goes_on:
            batch = [each for each in self._pending if not self._findings.would_hang(each.check)]
            trials = [Trial(each.check.program, each.rules) for each in batch[: self._checks_left]]
            seconds = min(self._seconds_left, self._checker.batch_seconds)
            trials = self._peer.answered(trials, seconds / 2) if self._peer else trials
            judgements = self._checker.run(trials, seconds=seconds)
            self._pending = batch[len(judgements) :]
            for (check, _, ends_round), trial, judgement in zip(batch, trials, judgements, strict=False):
                counts = self.tallies[check.program.op]
                counts.count(check.program, judgement)
                self.checks += not check.program.misused
                counts.drawn_rounds += ends_round
                self._findings.examine(check, judgement)
                if self._peer and self._checker.seconds_left > 0:
                    self._peer.examine(check, trial, judgement)
                self._tell()
            self._catch_up(at_end=False)
        return not self._pending and self._goes_on

    def _catch_up(self, *, at_end: bool) -> None:
        while self._findings.catch_up(at_end=at_end):
            self._tell()

    def _tell(self) -> None:
        if self._checker.seconds_left < OVERTIME and self._phase != LATE:
            self._phase, self._told = LATE, -math.inf
        if time.monotonic() - self._told > PROGRESS_SECONDS:
            self._told = time.monotonic()
            seconds_left = max(0, self._checker.seconds_left - OVERTIME)
            self._progress(f"{self._phase}, {self.checks:,} checks, {seconds_left:.0f} s left")
