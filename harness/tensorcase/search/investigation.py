"""The way from a failing check to a finding: replay it, shrink it, and confirm its script."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Program
from tensorcase.search import confirmation, findings
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.shrinker import Shrinker, Shrunk

REPLAYS = 3  # that a failure must survive to be steady; a hang has one


class Attempt(NamedTuple):
    """One way to reach a script that fails."""

    shrinks: bool = True  # if not, the check stays as large as it was met
    replays: int = 0  # of each candidate, so that a failure which comes and goes cannot lead the shrinker astray
    shares_a_child: bool = False  # the candidates all go to one process, which saves a fork for each step
    replays_the_minimum: bool = False  # before its script is written


SHRUNK_OR_AS_MET = (Attempt(), Attempt(shrinks=False))


class Status(Enum):
    """How an investigation ended."""

    CONFIRMED = auto()
    UNCONFIRMED = auto()  # no script shows it
    DISMISSED = auto()  # by the caller's review
    STALLED = auto()  # it was a hang, and finished when it was tried again


class Investigated(NamedTuple):
    """What came of a failure."""

    status: Status
    finding: Finding | None = None  # if it is unconfirmed: the last whose script was tried
    script: str = ""


def is_steady(checker: Checker, program: Program, failure: Failure, *, resume: bool = False) -> bool:
    """Whether a program fails in the same way each time that it is run alone."""
    times = 1 if failure.outcome == "timeout" else REPLAYS
    return checker.first_replay_without(program, failure, times, resume=resume) is None


def investigate(
    checker: Checker,
    check: Check,
    failure: Failure,
    attempts: Iterable[Attempt] = SHRUNK_OR_AS_MET,
    *,
    extras: Sequence[str] = (),
    review: Callable[[Shrunk], Shrunk | None] = lambda shrunk: shrunk,
) -> Investigated:
    """Make each attempt at a steady failure in turn, until a script fails alone.

    `extras` are the script's further dependencies. `review` sees each minimum, and gives None to dismiss it.
    """
    finding = None
    for attempt in attempts:
        shrinker = Shrinker(checker, check, failure, replays=attempt.replays, resume=attempt.shares_a_child)
        shrunk = shrinker.shrink() if attempt.shrinks else shrinker.explain()
        if failure.outcome == "timeout" and shrinker.has_passed:
            return Investigated(Status.STALLED)
        if shrunk is None:
            continue
        shrunk = review(shrunk)
        if shrunk is None:
            return Investigated(Status.DISMISSED)
        program, resume = shrunk.check.program, attempt.shares_a_child
        if attempt.replays_the_minimum and not is_steady(checker, program, shrunk.failure, resume=resume):
            continue
        finding = findings.from_shrunk(shrunk)
        if confirmed := confirmation.confirm(checker, finding, extras):
            return Investigated(Status.CONFIRMED, *confirmed)
    return Investigated(Status.UNCONFIRMED, finding)
