"""After a long run, capture repeats only its last part, from a paused fork."""

import subprocess

import pytest

from helpers import COMMAND, SMALL_PADDLE, SMALL_TORCH, extended, with_json

TRAINING = """
import time
import numpy as np
early = np.zeros(4, "int32")  # early
import {framework} as framework

layer = framework.nn.Linear(3, 2)
for step in range(70):
    time.sleep(0.1)
    with open("steps.txt", "a") as file:
        file.write("step\\n")
    labels = np.zeros(4, "int64")
    late = labels.astype("int32")  # late
    scores = layer(framework.ones([4, 3]))
    {work}
"""
LOSS = "framework.nn.functional.nll_loss(scores, framework.{convert}({source} if step == 69 else labels)){then}"
WHOLE_RUN = "Running it again"


def capture_training(folder, env, source, then=""):
    framework = env.partition("-")[0]
    work = LOSS.format(convert="from_numpy" if framework == "torch" else "to_tensor", source=source, then=then)
    text = TRAINING.format(framework=framework, work=work)
    (folder / "train.py").write_text(text)
    done = with_json(*COMMAND, "capture", folder / "train.py", "--env", env, cwd=folder)
    assert done.status == 0, done.out + done.err
    assert text.splitlines()[done.document["origin"]["line"] - 1].endswith(f"# {source}")
    assert (folder / "steps.txt").read_text() == "step\n" * 70
    assert subprocess.run(["pgrep", "-f", str(folder)], check=False).returncode == 1
    return done


@pytest.mark.parametrize(
    ("env", "then"),
    [(SMALL_TORCH, ""), extended("torch-latest", ".backward()"), extended(SMALL_PADDLE, ".backward()")],
)
def test_a_late_failure_is_explained_by_the_last_part_of_the_run(tmp_path, env, then):
    done = capture_training(tmp_path, env, "late", then)
    assert "Running its last" in done.err
    assert WHOLE_RUN not in done.err


@pytest.mark.extended
def test_an_origin_before_the_last_part_is_found_by_running_the_whole_again(tmp_path):
    done = capture_training(tmp_path, SMALL_TORCH, "early")
    assert "Running its last" in done.err
    assert WHOLE_RUN in done.err


SAVES_ON_A_SIGNAL = """
import os, signal, subprocess, time, warnings
import torch

signal.signal(signal.SIGUSR1, lambda *details: open(f"saved-by-{os.getpid()}", "w").close())
for step in range(70):
    warnings.warn("only once")
    time.sleep(0.1)
subprocess.run(["pkill", "-USR1", "-f", __file__ + "$"])
time.sleep(1)
"""


@pytest.mark.extended
def test_a_standby_runs_none_of_the_programs_handlers_and_repeats_none_of_its_warnings(tmp_path):
    (tmp_path / "train.py").write_text(SAVES_ON_A_SIGNAL)
    done = with_json(*COMMAND, "capture", tmp_path / "train.py", "--env", SMALL_TORCH, cwd=tmp_path)
    assert (len(list(tmp_path.glob("saved-by-*"))), done.err.count("UserWarning")) == (1, 1), done.err
