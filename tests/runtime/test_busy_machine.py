"""Waiting for a core reaches no time limit, a true hang does, and a hang that does not repeat leaves a sweep green."""

import os
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from helpers import MINE, SMALL_TORCH, at_most, sweep, tensorcase, write_case
from tensorcase.known_bugs.cases import reader as reading
from tensorcase.known_bugs.cases import verdicts
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.program import Operand, Program
from tensorcase.operators.choices import answering
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Session
from tensorcase.runtime.worker import stopwatch
from tensorcase.runtime.worker.step_limit import StepLimit
from tensorcase.runtime.worker.stopwatch import ThreadUsage
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import make
from tensorcase.search.descriptions import describe
from tensorcase.search.sweep.collector import Findings
from tensorcase.search.sweep.settings import Settings

ASLEEP, RUNNABLE = ThreadUsage(), ThreadUsage(is_runnable=True)
# Two readings of the threads, a second apart on two cores, and how much of that second counts.
LAPS = {
    "sleeps": ([ASLEEP], [ASLEEP], 1),
    "computes": ([RUNNABLE], [ThreadUsage(1, 0, 0, True)], 1),
    "shares a core": ([RUNNABLE], [ThreadUsage(0.25, 0.75, 0, True)], 0.25),
    "is still waiting": ([RUNNABLE], [RUNNABLE], 0),
    "waits and then sleeps": ([RUNNABLE], [ThreadUsage(0.25, 0.5, 1, False)], 0.5),
    "sleeps between two readings": ([RUNNABLE], [ThreadUsage(0.25, 0, 1, True)], 1),
    "sleeps until a thread gets a core": ([ASLEEP, RUNNABLE], [ASLEEP, ThreadUsage(0.25, 0.75, 0, True)], 0.25),
    "fills the machine with its own threads": ([RUNNABLE] * 8, [ThreadUsage(0.25, 0.75, 0, True)] * 8, 1),
    "has threads that all wait": ([RUNNABLE] * 2, [ThreadUsage(0.25, 0.75, 0, True)] * 2, 0.25),
    "has no counts": ([], [], 1),
}


@pytest.mark.parametrize("name", LAPS)
def test_a_lap_counts_what_an_idle_machine_would_have_taken(name):
    before, after, counted = LAPS[name]
    assert stopwatch.without_waiting(1, dict(enumerate(before)), dict(enumerate(after)), cores=2) == counted


def test_each_step_has_the_whole_limit_and_a_pause_uses_none(tmp_path):
    childs, workers = StepLimit(str(tmp_path)), StepLimit(str(tmp_path))
    childs.start(5)
    assert [workers.is_exceeded(reading) for reading in (1, 5)] == [False, False]
    childs.start(5)
    assert [workers.is_exceeded(reading) for reading in (6, 9)] == [False, False]
    limit = childs.pause()
    assert not workers.is_exceeded(100)
    childs.resume(limit)
    assert [workers.is_exceeded(reading) for reading in (101, 102)] == [False, True]


LIMIT = 0.5
# It returns only once twice the limit has passed on the clock, nearly all of it behind a rival for its core.
STARVED = f"""
import contextlib, os, pathlib, time

def starve():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    os.nice(19)
    while os.path.exists("/proc/self/autogroup"):  # its group has a share of its own
        with contextlib.suppress(BlockingIOError):  # the kernel takes ten such writes a second
            pathlib.Path("/proc/self/autogroup").write_text("19")
            break
    end = time.monotonic() + {2 * LIMIT}
    while time.monotonic() < end:
        pass
"""
HANGS = {"busy": "while True: pass", "asleep": "__import__('time').sleep(600)"}


@pytest.fixture(scope="module")
def session():
    with closing(Session(*select(print, envs=[SMALL_TORCH]), "cpu", print)) as opened:
        opened.start()
        yield opened


@pytest.fixture
def rival(session):
    """A process that keeps the first core busy."""
    if not stopwatch.is_counted():
        pytest.skip("this kernel does not count the time that a process waits for a core")
    with subprocess.Popen([sys.executable, "-c", HANGS["busy"]]) as process:
        os.sched_setaffinity(process.pid, [min(os.sched_getaffinity(0))])
        yield
        process.kill()


def outcomes_of_a_check(folder, session, code):
    (folder / "mine.py").write_text(MINE + code)
    ((operator,),) = Settings(1, operators_file=str(folder / "mine.py")).operators("torch").values()
    bound = BoundOperator(operator, "torch")
    trial = Trial(make(bound, answering({})).program, [])
    (judgement,) = Checker(session, None, LIMIT, {bound.name: bound}).run([trial], seconds=0)
    return [each.outcome for each in judgement.failures] or judgement.status


def outcomes_of_a_case(folder, session, **parts):
    """Under the limit of a case, and under that of the trigger in a sweep's script."""
    path = write_case(folder, **parts)
    whole = verdicts.run(reading.read(path), session, LIMIT)
    return whole.outcome, verdicts.of_text(path.read_text(), session, 600, trigger_seconds=LIMIT).outcome


def test_a_check_that_waits_for_a_core_is_no_hang(tmp_path, session, rival):
    assert outcomes_of_a_check(tmp_path, session, f"{STARVED}\ndef mine(x):\n    starve()\n    return x\n") == "passed"


def test_a_case_that_waits_for_a_core_does_not_time_out(tmp_path, session, rival):
    assert outcomes_of_a_case(tmp_path, session, top=STARVED, trigger="starve()") == ("pass", "pass")


@pytest.mark.parametrize("hang", HANGS)
def test_a_true_hang_is_found_on_a_busy_machine(tmp_path, session, rival, hang):
    assert outcomes_of_a_check(tmp_path, session, f"def mine(x):\n    {HANGS[hang]}\n") == ["timeout"]
    script = write_case(tmp_path, trigger=HANGS[hang]).read_text()
    assert verdicts.of_text(script, session, LIMIT).outcome == "timeout"
    assert verdicts.of_text(script, session, 600, trigger_seconds=LIMIT).outcome == "timeout"


HUNG = Judgement("failed", [Failure("survives", "forward", "timeout", None, "does not finish")])


@dataclass
class Stalling(Checker):
    """A checker with no framework, whose checks hang or pass as `hangs` says, and then all pass."""

    hangs: list = field(default_factory=list)

    def run(self, trials, **options):
        if self.hangs and self.hangs.pop(0):
            return [HUNG]
        return [Judgement("passed") for _ in trials]


def examined(hangs, **fields):
    """What a sweep reports of a hang in `add`, whose later runs go as `hangs` says."""
    bound = BoundOperator(Settings(1, ops=["add"]).operators("torch")["add"][0], "torch")
    checker = Stalling(None, None, 5, {bound.name: bound}, hangs=hangs, **fields)
    found = Findings(checker, [], print, needs_script=bool)
    found.examine(make(bound, answering({})), HUNG)
    found.catch_up(at_end=True)
    return {name for name, listed in vars(found.outcome()).items() if listed}


@pytest.mark.parametrize("hangs", [[False], [True, False, *[True] * 50]], ids=["in its replay", "while shrinking"])
def test_a_hang_that_passes_once_comes_and_goes(hangs):
    assert examined(list(hangs)) == {"unconfirmed"}


@pytest.mark.parametrize(("repeats", "told"), [(False, "unconfirmed"), (True, "unexamined")])
def test_a_hang_is_replayed_even_when_the_time_is_up(repeats, told):
    assert examined([repeats], deadline=0) == {told}


def test_a_sweep_is_green_after_a_hang_that_repeats_only_for_a_while(tmp_path):
    code = f"""
import os, time

def mine(x):
    with open({str(tmp_path / "hangs")!r}, "a") as hangs:
        if not x.is_contiguous() and hangs.tell() < 2:
            print(end=".", file=hangs, flush=True)
            time.sleep(600)
    return x + 0
"""
    (tmp_path / "mine.py").write_text(MINE + code)
    done = sweep("--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", "--timeout", LIMIT, *at_most(50))
    assert (done.status, done.document["environments"][0]["unconfirmed"]) == (0, ["mine"]), done.out


def test_a_hang_that_cannot_be_shrunk_is_described_in_words(tmp_path):
    header = MINE.replace("real(n,", "real(3000,")
    (tmp_path / "mine.py").write_text(f"{header}def mine(x):\n    {HANGS['asleep']}\n")
    done = tensorcase("sweep", "--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", "--timeout", 0.1, *at_most(1))
    assert done.status == 3
    assert "could not be shrunk. The check was a call in which x is float32 with shape (3000,)" in done.out


def test_a_description_has_all_that_is_unusual_about_a_check():
    x = Operand((2, 3), "float16", values="large", layout="strided", strides=(7, 2), offset=1, grad=True)
    program = Program("add", {"x": x, "y": Operand((), "python-int")}, "out", {"alpha": 2}, out="stepped")
    assert describe(program) == (
        "a call in the out form in which x is float16 with shape (2, 3) and has strides (7, 2) with offset 1 and "
        "holds large values and needs a gradient; y is a Python int; alpha is 2; out is stepped"
    )
