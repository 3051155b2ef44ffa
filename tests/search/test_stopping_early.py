"""`--checks` and `--first-finding` end a sweep's search, and the sweep stays honest about it."""

import sys
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

import tensorcase as api
from declarations import WRONG, declare
from helpers import BUGGY, MENDED, MINE, SMALL_TORCH, at_most, pytest_command, sweep, tensorcase, with_json
from tensorcase.model.judgement import Judgement
from tensorcase.runtime.session import Facts
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.sweep.first_finding import FirstFinding
from tensorcase.search.sweep.outcome import PartialOutcome, SweepOutcome
from tensorcase.search.sweep.settings import Settings
from tensorcase.search.sweep.stages import Stages

FOR_EVER = ["--budget", 86_400]


@dataclass
class Passing(Checker):
    """A checker with no framework, under which every check passes."""

    def has_mode(self, mode):
        return True

    def run(self, trials, **options):
        return [Judgement("passed") for _ in trials]

    batch_seconds = 5


@dataclass
class Examiner:
    """Stands in for the findings, and announces one at the check numbered `finding_at`."""

    first_finding: FirstFinding
    finding_at: int | None
    examined: list = field(default_factory=list)
    has_caught_up: bool = False

    def examine(self, check, judgement):
        self.examined.append(check)
        if len(self.examined) == self.finding_at:
            self.first_finding.announce()

    def catch_up(self, *, at_end):
        self.has_caught_up |= at_end
        return False

    def replay(self, known, seconds):
        pass

    def would_hang(self, check):
        return False

    def outcome(self):
        return PartialOutcome()


def search(finding_at=None, **options):
    """The grid of three operators, with no framework."""
    settings = Settings(86_400, ops=["add", "sin", "sum"], **options)
    signatures = [each for several in settings.operators("torch").values() for each in several]
    checker = Passing(None, None, 5, {each.name: BoundOperator(each, "torch") for each in signatures})
    first_finding = FirstFinding()
    examiner = Examiner(first_finding, finding_at)
    stages = Stages(checker, checker.operators, settings, [], lambda checker: examiner, print, first_finding)
    for _ in stages.rounds():
        pass
    share = stages.outcome()
    checks = sum(each.checks for each in share.coverage.values())
    return SimpleNamespace(checks=checks, examiner=examiner, coverage=share.coverage, stopped_by=share.stopped_by)


@pytest.mark.parametrize("checks", [1, 7, 100, 900])
def test_exactly_that_many_checks_are_made_and_what_was_put_off_is_examined(checks):
    done = search(checks=checks)
    assert (done.checks, done.stopped_by, done.examiner.has_caught_up) == (checks, "checks", True)


def test_the_modes_divide_the_checks_as_they_do_the_budget():
    coverage = search(checks=100, modes=["eager", "vmap"]).coverage.values()
    made = [sum(each.modes[mode].get("passed", 0) for each in coverage) for mode in ("eager", "vmap")]
    assert made == [75, 25]


@pytest.mark.parametrize(("checks", "shares"), [(10, [4, 3, 3]), (2, [1, 1, 0]), (None, [None] * 3)])
def test_the_processes_divide_the_checks_and_lose_none(checks, shares):
    assert [Settings(1, checks=checks).for_share(number, 3).checks for number in range(3)] == shares


def test_the_batch_that_holds_the_first_finding_is_examined_whole_and_no_other_is_run():
    done, two_rounds = search(finding_at=1, first_finding=True), search(finding_at=30, first_finding=True)
    assert (done.stopped_by, done.examiner.has_caught_up) == ("first-finding", True)
    assert 1 < len(done.examiner.examined) == done.checks < 30 <= two_rounds.checks
    assert not any(each.grid_finished for each in done.coverage.values())


def test_a_finding_stops_nothing_unless_that_is_asked_for():
    done = search(finding_at=1, checks=100)
    assert (done.checks, done.stopped_by) == (100, "checks")


@pytest.mark.parametrize(
    ("stops", "stopped_by"),
    [(["checks", "checks"], "checks"), (["checks", None], None), (["checks", "first-finding"], "first-finding")],
)
def test_a_sweep_has_made_its_checks_only_if_every_process_has(stops, stopped_by):
    outcome = SweepOutcome(Facts("torch-local", "torch", "2.0"))
    for stop in stops:
        outcome.add(PartialOutcome(stops={stop}))
    assert outcome.stopped_by == stopped_by


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--checks", "0"], "--checks is 0, but should be a whole number"),
        (["--checks", "-3"], "--checks is -3, but should be a whole number"),
        (["--checks", str(sys.maxsize * 4)], "should be a whole number from 1 to"),
        (["--checks", "1.5"], "--checks"),
        (["--checks", "5", "--replay"], "--checks stops a search, and --replay makes none"),
        (["--first-finding", "--replay"], "--first-finding stops a search"),
    ],
)
def test_bad_usage_names_the_cause(arguments, told):
    done = tensorcase("sweep", "--env", SMALL_TORCH, *arguments)
    assert (done.status, told in done.err) == (2, True), done.err


def test_two_processes_make_the_number_between_them():
    done = sweep("--env", SMALL_TORCH, "--op", "sin", "--op", "cos", "--checks", 41, "-n", 2, *FOR_EVER)
    (environment,) = done.document["environments"]
    assert (done.status, done.document["checks"], environment["stopped_by"]) == (0, 41, "checks"), done.out
    assert "The grid is unfinished for 2 of 2 operators. Raise --checks." in done.out


def test_too_few_checks_to_reach_half_of_the_operators_are_not_green():
    done = sweep("--env", SMALL_TORCH, "--op", "sin", "--op", "cos", "--op", "tan", *at_most(1))
    assert (done.status, "Untested, since --checks was reached" in done.out) == (3, True), done.out


def test_a_crash_at_the_last_check_is_still_examined(tmp_path):
    file = declare(tmp_path / "mine.py", "import os\n", dies={"call": "os.abort()"})
    done = sweep("--env", SMALL_TORCH, "--operators", file, *at_most(1))
    assert (done.status, [each["outcome"] for each in done.document["findings"]]) == (1, ["crash"]), done.out


def test_the_budget_still_ends_a_sweep_that_finds_nothing(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + MENDED)
    done = api.sweep(env=SMALL_TORCH, operators=tmp_path / "mine.py", budget=1, checks=10**9, first_finding=True)
    assert (done.findings, done.document["environments"][0]["stopped_by"]) == ([], None)
    assert "ended early" not in done.summary


def test_a_finding_in_one_process_stops_the_other_under_pytest(tmp_path):
    declare(tmp_path / "mine.py", "", wrong={"call": "3 * x", **WRONG}, sound={"call": "2 * x"})
    options = ["-p", "tensorcase.plugin", "--env", SMALL_TORCH, "--operators", "mine.py", "--first-finding"]
    done = with_json(*pytest_command(*options, *FOR_EVER, "-n", 2), cwd=tmp_path)
    assert (done.status, {each["op"] for each in done.document["findings"]}) == (1, {"wrong"}), done.out
    assert "The search ended early, since a finding was new." in done.out


def test_recording_the_first_finding_is_not_green_and_a_known_one_stops_nothing(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    options = {"env": SMALL_TORCH, "operators": tmp_path / "mine.py", "first_finding": True}
    first = api.sweep(**options, record=True)
    assert (first.status, [each.status for each in first.findings]) == (3, ["new"]), first.summary
    again = api.sweep(**options, checks=100)
    assert (again.status, [each.status for each in again.findings], again.checks) == (0, ["known"], 100), again.summary
