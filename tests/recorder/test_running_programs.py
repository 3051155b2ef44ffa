"""Under audit and capture, a program gets its signals once, and its threads and processes are followed."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from faults import heed_ctrl_c, running
from helpers import COMMAND, SMALL_TORCH, call, tensorcase, wait_until, with_json
from tensorcase.recorder import user_program

MEDIAN = "torch.rand(5, 1).expand(5, 9).median(dim=1)"  # wrong in every recorded release
# It takes a while to save, and notes every signal that comes meanwhile.
SAVES = """import atexit, pathlib, signal, time, torch
heard = []
for number in signal.SIGINT, signal.SIGTERM, signal.SIGUSR1:
    signal.signal(number, lambda number, frame: heard.append(signal.Signals(number).name))
atexit.register(lambda: time.sleep(0.6) or pathlib.Path("saved").write_text(" ".join(heard)))
torch.ones(2) + 1
pathlib.Path("training").touch()
while not heard:
    time.sleep(0.01)
"""


@pytest.fixture
def place(launcher):
    return ["--python", launcher(SMALL_TORCH), "--framework", "torch"]


def write(folder, source, name="train.py"):
    (folder / name).write_text(source)
    return folder / name


@pytest.mark.parametrize(
    ("command", "number", "send", "status"),
    [
        ("audit", signal.SIGINT, os.kill, 130),
        ("audit", signal.SIGINT, os.killpg, 130),
        ("capture", signal.SIGINT, os.killpg, 130),
        ("capture", signal.SIGTERM, os.kill, 130),
        ("audit", signal.SIGUSR1, os.kill, 0),
    ],
)
def test_a_signal_reaches_the_program_once_and_it_has_time_to_save(tmp_path, place, command, number, send, status):
    with running(command, write(tmp_path, SAVES), *place, cwd=tmp_path) as controller:
        controller.wait_for((tmp_path / "training").exists)
        send(controller.process.pid, number)
        assert (controller.finish(), (tmp_path / "saved").read_text()) == (status, number.name), controller.output


def test_a_program_can_save_when_tensorcase_is_killed(tmp_path, place):
    with running("audit", write(tmp_path, SAVES), *place, cwd=tmp_path) as controller:
        controller.wait_for((tmp_path / "training").exists)
        controller.stop(signal.SIGKILL)
    assert set((tmp_path / "saved").read_text().split()) == {"SIGINT"}


def test_a_terminal_gives_the_program_its_input_and_one_ctrl_c(tmp_path, place):
    script = write(tmp_path, f"assert input() == 'yes'\n{SAVES}")
    ours, theirs = pty.openpty()
    options = {"stdin": theirs, "stdout": subprocess.DEVNULL, "preexec_fn": heed_ctrl_c, "cwd": tmp_path}
    with subprocess.Popen(["setsid", "--ctty", *COMMAND, "audit", script, *place], **options) as process:
        os.write(ours, b"yes\n")
        wait_until((tmp_path / "training").exists)
        os.write(ours, b"\x03")
    os.close(ours), os.close(theirs)
    assert (process.returncode, (tmp_path / "saved").read_text()) == (130, "SIGINT")


LOADS_IN_A_THREAD = """import pathlib, queue, threading, time, torch
batches = queue.Queue(2)
def prefetch():
    while True:
        time.sleep(0.05)
        batches.put(torch.randn(4, 3) - 1)
threading.Thread(target=prefetch, daemon=True).start()
try:
    while True:
        batches.get()
except KeyboardInterrupt:
    pathlib.Path("saved").write_text("SIGINT")
"""


@pytest.mark.parametrize("source", [SAVES, LOADS_IN_A_THREAD], ids=["a handler", "a thread"])
def test_a_budget_is_a_real_sigint_even_for_a_background_job(tmp_path, place, source):
    in_background = ["sh", "-c", 'trap "" INT; exec "$@"', "-"]
    done = call(*in_background, *COMMAND, "audit", write(tmp_path, source), *place, "--budget", "0.5", cwd=tmp_path)
    assert (done.status, (tmp_path / "saved").read_text()) == (0, "SIGINT"), done.out + done.err


@pytest.mark.parametrize(
    "source",
    [LOADS_IN_A_THREAD + "    open('absent/saved', 'w')", SAVES + "open('absent/saved', 'w')"],
    ids=["except", "flag"],
)
def test_a_program_that_fails_as_it_saves_is_not_green(tmp_path, place, source):
    script = write(tmp_path, source)
    done = tensorcase("audit", script, *place, "--budget", "0.5", cwd=tmp_path)
    assert (done.status, "failed with FileNotFoundError" in done.out) == (3, True), done.out


def test_a_program_that_ignores_the_budget_is_sent_sigterm_in_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(user_program, "SAVING_SECONDS", 0.2)
    words = ["sh", "-c", f'trap "" INT; touch {tmp_path}/imported; exec sleep 600']
    with user_program.running(words, tmp_path, print, budget=0.1) as started:
        pass
    assert (started.overran, started.status) == (True, 128 + signal.SIGTERM)


FAILS = """import threading, torch
from concurrent import futures
torch.ones(2) + 1
def train():
    torch.matmul(torch.ones(2), {})
"""
STARTS_ITSELF = """import subprocess, sys
train() if sys.argv[1:] else subprocess.check_call([sys.executable, __file__, "child"])
"""
THREADS = {
    "a thread": "threading.Thread(target=train).start()",
    "with a hook of its own": "threading.excepthook = print\nthreading.Thread(target=train).start()",
    "a future that is never read": "futures.ThreadPoolExecutor().submit(train)",
}


@pytest.mark.parametrize("form", THREADS)
def test_a_failure_in_a_thread_is_a_failure(tmp_path, place, form):
    done = tensorcase("audit", write(tmp_path, FAILS.format("torch.ones(3)") + THREADS[form]), *place)
    assert (done.status, "failed with RuntimeError in a thread" in done.out) == (3, True), done.out


def test_an_error_that_the_program_took_from_a_future_is_none(tmp_path, place):
    source = FAILS.format("torch.ones(3)") + "assert futures.ThreadPoolExecutor().submit(train).exception()"
    assert tensorcase("audit", write(tmp_path, source), *place).status == 0


@pytest.mark.parametrize(
    ("start", "told"),
    [
        (THREADS["a thread"], "in a thread"),
        (
            STARTS_ITSELF,
            "in a child",
        ),
        ("try:\n    train()\nexcept Exception as error:\n    raise SystemExit(2) from error", "train.py:5"),
    ],
    ids=["a thread", "a child", "raise SystemExit"],
)
def test_capture_finds_a_failure_wherever_it_is(tmp_path, place, start, told):
    done = tensorcase("capture", write(tmp_path, FAILS.format("object()") + start), *place)
    assert ("matmul fails in forward" in done.out, told in done.out) == (True, True), done.out + done.err


def lines_found(done):
    return [(os.path.basename(each["file"]), each["line"]) for each in done.document["findings"]]


def test_each_rank_under_torchrun_is_audited(tmp_path, place):
    script = write(tmp_path, f"import os, torch\nif os.environ['RANK'] == '1':\n    {MEDIAN}")
    launch = ["--", "--nproc_per_node=2", "--master_addr=127.0.0.1", "--master_port=0", script]
    done = tensorcase("audit", "-m", "torch.distributed.run", *place, "--json", tmp_path / "results.json", *launch)
    done.document = json.loads((tmp_path / "results.json").read_text())
    assert (done.status, lines_found(done)) == (1, [("train.py", 3)]), done.out + done.err


def test_capture_finds_a_failure_in_a_rank(tmp_path, place):
    launch = ["--", "--master_addr=127.0.0.1", "--master_port=0", write(tmp_path, FAILS.format("object()") + "train()")]
    done = tensorcase("capture", "-m", "torch.distributed.run", *place, *launch)
    assert "matmul fails in forward" in done.out, done.out + done.err


@pytest.mark.extended
def test_a_budget_stops_torchrun_without_a_failure(tmp_path, place):
    script = write(tmp_path, "import time, torch\ntorch.ones(2) + 1\ntime.sleep(600)")
    launch = ["--budget", "6", "--", "--master_addr=127.0.0.1", "--master_port=0", script]
    done = tensorcase("audit", "-m", "torch.distributed.run", *place, *launch)
    assert ("SignalException" in done.err, "failed" in done.out) == (True, False), done.out + done.err


def test_a_worker_of_xdist_is_audited(tmp_path):
    write(tmp_path, f"import torch\ndef test_it():\n    {MEDIAN}", "test_mine.py")
    options = ["--env", SMALL_TORCH, "--with", "pytest-xdist"]
    done = with_json(*COMMAND, "audit", "-m", "pytest", *options, cwd=tmp_path, PYTEST_ADDOPTS="-n 1")
    assert (done.status, lines_found(done)) == (1, [("test_mine.py", 3)]), done.out + done.err


def test_a_process_that_cannot_be_followed_is_listed_without_its_arguments(tmp_path, place):
    write(tmp_path, "import time, torch\ntime.sleep(0.5)", "alone.py")
    write(
        tmp_path,
        "import os, time\nwhile not os.path.exists('end'):\n    time.sleep(0.05)\nos.remove('end')",
        "later.py",
    )
    source = """import subprocess, sys, torch
torch.ones(2) + 1
subprocess.run([sys.executable, "alone.py", "--token=dummy"], env={})
subprocess.Popen([sys.executable, "later.py"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
"""
    done = with_json(*COMMAND, "audit", write(tmp_path, source), *place, cwd=tmp_path)
    (tmp_path / "end").touch()
    wait_until(lambda: not (tmp_path / "end").exists())
    listed = [each["reason"].partition(":")[0] for each in done.document["unchecked"] if each["op"] is None]
    assert listed == ["the process `python alone.py`", "the process `python later.py`"], done.out


def test_a_wrapper_that_sets_its_own_path_is_followed_and_keeps_its_sitecustomize(tmp_path, launcher):
    write(tmp_path, "import builtins\nbuiltins.CUSTOMISED = True", "sitecustomize.py")
    python = write(tmp_path, f'#!/bin/sh\nPYTHONPATH={tmp_path} exec {launcher(SMALL_TORCH)} -O "$@"\n', "python")
    python.chmod(0o755)
    script = write(tmp_path, "import torch\nprint(CUSTOMISED, __debug__, torch.ones(2).sum().item())")
    done = tensorcase("audit", script, "--python", python)
    assert (done.status, done.out.splitlines()[0]) == (0, "True False 2.0"), done.out + done.err


def test_another_interpreter_starts_as_usual(tmp_path, place):
    source = f"import subprocess, torch\ntorch.ones(2) + 1\nsubprocess.run([{sys.executable!r}, '-c', 'print(7)'])"
    done = tensorcase("audit", write(tmp_path, source), *place)
    assert (done.status, done.out.splitlines()[0], "Error" in done.err) == (0, "7", False), done.out + done.err
