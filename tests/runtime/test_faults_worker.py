"""A worker, its guard or an xdist process is killed, or stops answering."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from faults import assert_gone, descendants, read, running
from helpers import BUG, BUGGY, MINE, TORCH, write_case
from tensorcase.known_bugs.cases import reader, verdicts
from tensorcase.model.case_messages import RunCase
from tensorcase.model.judgement import Trial
from tensorcase.operators.choices import answering
from tensorcase.runtime import connection
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Session
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import make
from tensorcase.search.sweep import operator_loader
from tensorcase.search.sweep.settings import Settings

pytestmark = pytest.mark.extended


def signalling(tmp_path, whom, number):
    """A case that, the first time only, signals a process above it and then waits with a daemon of its own."""
    trigger = f"""
        if not os.path.exists({str(tmp_path / "pids")!r}):
            daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
            worker = os.getppid()
            guard = int(open("/proc/%d/stat" % worker).read().rpartition(")")[2].split()[1])
            with open({str(tmp_path / "pids")!r}, "w") as file:
                print(guard, worker, os.getpid(), daemon.pid, file=file)
            os.kill({whom}, {int(number)})
            daemon.wait()
        {BUG}
    """
    return write_case(tmp_path, top="import os, subprocess", trigger=trigger)


@pytest.fixture
def session(monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 4)
    told = []
    with closing(Session(*select(print, envs=[TORCH]), "cpu", told.append)) as opened:
        opened.start()
        told.clear()
        yield opened, told


@pytest.mark.parametrize(
    ("whom", "number", "notice"),
    [("worker", signal.SIGKILL, "died"), ("guard", signal.SIGKILL, "died"), ("worker", signal.SIGSTOP, "not answer")],
)
def test_a_lost_worker_is_replaced_and_the_case_gets_its_verdict(tmp_path, session, whom, number, notice):
    opened, told = session
    result = verdicts.run(reader.read(signalling(tmp_path, whom, number)), opened, timeout=600)
    assert result.verdict == "reproduced"
    assert notice in told[0]
    assert_gone((tmp_path / "pids").read_text().split())


def test_a_slow_case_is_not_taken_for_a_silent_worker(tmp_path, session):
    opened, told = session
    path = write_case(tmp_path, top="import time", trigger="time.sleep(5)")
    assert (verdicts.run(reader.read(path), opened, timeout=600).verdict, told) == ("ok", [])


def workers_of(pid):
    """The guards' children, not the guards or the forks."""
    found = []
    for each in descendants(pid):
        try:
            if b"reaper.py" in Path(f"/proc/{each}/cmdline").read_bytes():
                found += descendants(each)[:1]
        except OSError:
            continue
    return found


def test_a_request_longer_than_the_pipe_does_not_wait_for_a_stopped_worker(tmp_path, session):
    opened, told = session
    (stopped,) = workers_of(os.getpid())
    os.kill(stopped, signal.SIGSTOP)
    seen = opened.ask(RunCase(str(write_case(tmp_path)), plain=False, source="x" * 1_000_000), timeout=600)
    assert (seen.ending.text, "not answer" in told[0]) == ("the bug", True)
    assert_gone([stopped])


def test_a_resumed_child_keeps_its_state_and_its_death_is_blamed_on_no_check(tmp_path, session):
    body = """
import os
calls = []

def mine(x):
    calls.append(x)
    raise RuntimeError(len(calls)) if len(calls) < 3 else os.abort()
"""
    (tmp_path / "mine.py").write_text(MINE + body)
    (operator,) = Settings(1, operators_file=str(tmp_path / "mine.py")).operators("torch")["mine"]
    bound = BoundOperator(operator, "torch")
    checker, trials = Checker(session[0], None, 60, {"mine": bound}), [Trial(make(bound, answering({})).program, [])]
    operator_loader.load(checker)
    told = [checker.run(trials, seconds=0, resume=resume)[0].text for resume in (False, True, True, False)]
    assert told == [f"RuntimeError: {calls}" for calls in (1, 2, 1, 1)]


def test_a_sweep_goes_on_after_its_worker_is_killed(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    arguments = ["sweep", "--env", TORCH, "--operators", "mine.py", "--budget", 6, "--json", "out.json"]
    with running(*arguments, cwd=tmp_path) as controller:
        controller.wait_for(lambda: "new: " in controller.output)
        os.kill(*workers_of(controller.process.pid), signal.SIGKILL)
        assert (controller.finish(), "starting another" in controller.output) == (1, True)
    document = read(tmp_path / "out.json")
    assert (document["complete"], [each["outcome"] for each in document["findings"]]) == (True, ["wrong-result"])


def test_a_sweep_that_loses_a_process_is_neither_green_nor_complete(tmp_path):
    arguments = ["sweep", "--env", TORCH, "--op", "abs", "--op", "neg", "-n", 2, "--budget", 4, "--json", "out.json"]
    with running(*arguments, cwd=tmp_path) as controller:
        controller.wait_for(lambda: len(workers_of(controller.process.pid)) == 2)
        process = descendants(controller.process.pid)[0]
        started = descendants(process)
        os.kill(process, signal.SIGKILL)
        assert controller.finish() == 3
    assert_gone(started)
    assert read(tmp_path / "out.json")["complete"] is False
