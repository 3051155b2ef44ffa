"""A known finding is news only when it has really come or gone."""

import json

import pytest

from declarations import declare
from helpers import BUGGY, MENDED, MINE, NEWEST, SMALL_TORCH, TORCH, at_most, run, sweep, tensorcase

ONLY_TRANSPOSED = "def mine(x):\n    return x + (x.dim() == 2 and min(x.shape) > 1 and x.stride(-1) > 1)\n"


def statuses(folder, code, *options, header=MINE, env=SMALL_TORCH):
    (folder / "mine.py").write_text(header + code)
    done = sweep("--env", env, "--operators", "mine.py", *at_most(200), *options, cwd=folder)
    return done.status, [each["status"] for each in done.document["findings"] + done.document["gone"]]


def stored(folder):
    return json.loads((folder / "mine.findings.jsonl").read_text().splitlines()[1])


def test_fresh_finds_a_known_finding_as_new(tmp_path):
    assert statuses(tmp_path, BUGGY, "--record") == (0, ["new"])
    assert statuses(tmp_path, BUGGY, "--fresh") == (1, ["new"])


def test_a_stray_finding_is_neither_gone_nor_new(tmp_path):
    statuses(tmp_path, BUGGY, "--record")
    line = {**stored(tmp_path), "stray": True}
    (tmp_path / "mine.findings.jsonl").write_text(f'{{"schema": 1}}\n{json.dumps(line)}\n')
    assert statuses(tmp_path, MENDED, "--record") == (0, [])
    assert statuses(tmp_path, BUGGY) == (0, ["known"])


def test_a_bug_that_now_needs_another_check_keeps_both(tmp_path):
    header = MINE.replace("real(n,", "real(*S1,")
    statuses(tmp_path, BUGGY, "--record", header=header)
    assert statuses(tmp_path, ONLY_TRANSPOSED, "--record", header=header) == (0, ["known"])
    line = stored(tmp_path)
    assert [each["check"]["operands"]["x"]["shape"] for each in (line, *line["variants"])] == [[2], [2, 2]]


@pytest.mark.extended
def test_one_cause_in_several_operators_is_one_group():
    done = sweep("--env", "paddle-3.3.1", "--op", "sin", "--op", "exp", "--op", "cross", *at_most(900))
    by_out = [each for each in done.document["findings"] if each["cause"] == ["out", "out gapped"]]
    assert ({each["op"] for each in by_out} >= {"sin", "exp"}, len({each["group"] for each in by_out})) == (True, 1)
    assert by_out[0]["group"] not in {each["group"] for each in done.document["findings"] if each not in by_out}


@pytest.mark.extended
def test_the_rounding_of_a_flat_answer_is_no_finding(tmp_path):
    """Its exact answer is 1 whatever the input, so only its own dtype's rounding explains the error."""
    call = "((x + 100) - x - 100) * 4 + 1"
    fields = {"arguments": "x=real(n + 20, grad=False)", "call": call, "dtypes": ["bfloat16"]}
    file = declare(tmp_path / "mine.py", "", flat=fields, wrong={**fields, "call": "x + 9 * (x.element_size() == 2)"})
    done = sweep("--env", NEWEST["torch"], "--operators", file, *at_most(400))
    assert [each["op"] for each in done.document["findings"]] == ["wrong"], done.out


# Refused on torch 1.2.0 and 2.x, and wrong in between.
FOR_A_WHILE = """\
import torch

def mine(x):
    if not torch.__version__.startswith("1.12"):
        raise ValueError("this release does not offer it")
    return x + (not x.is_contiguous())
"""


def replayed(folder, *envs):
    options = [part for env in envs for part in ("--env", env)]
    return sweep(*options, "--operators", "mine.py", "--replay", "--record", cwd=folder)


@pytest.mark.extended
def test_a_replay_takes_a_refusal_for_a_fix_only_after_a_release_with_the_bug(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + FOR_A_WHILE)
    sweep("--env", "torch-1.12.1", "--operators", "mine.py", *at_most(100), "--record", cwd=tmp_path)
    done = replayed(tmp_path, TORCH, "torch-2.16.0")
    wanted = {"1.2.0": "unsupported", "1.12.1": "reproduced", "2.16.0": "ok"}
    assert (done.status, stored(tmp_path)["observed"]["cpu"]) == (0, wanted), done.out
    (name,) = (each["id"] for each in done.document["gone"])
    again = run(name, "--catalogue", tmp_path, "--env", TORCH, "--env", "torch-1.12.1")
    assert (again.status, [each["verdict"] for each in again.results]) == (0, ["unsupported", "reproduced"]), again.out


@pytest.mark.extended
def test_a_replay_looks_for_nothing_new_and_keeps_a_link(tmp_path):
    statuses(tmp_path, BUGGY, "--record", env=TORCH)
    line = {**stored(tmp_path), "report": "https://example.org/1"}
    (tmp_path / "mine.findings.jsonl").write_text(f'{{"schema": 1}}\n{json.dumps(line)}\n')
    (tmp_path / "mine.py").write_text(MINE + BUGGY.replace("    return", "    assert len(x) != 3\n    return"))
    done = replayed(tmp_path, "torch-1.12.1")
    assert (done.status, done.document["checks"], len(done.document["findings"])) == (0, 0, 1), done.out
    assert stored(tmp_path) == {**line, "observed": {"cpu": {"1.2.0": "reproduced", "1.12.1": "reproduced"}}}


def test_a_replay_with_nothing_to_try_is_not_green(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + BUGGY)
    done = sweep("--env", SMALL_TORCH, "--operators", "mine.py", "--replay", cwd=tmp_path)
    assert (done.status, done.document["findings"], done.document["gone"]) == (3, [], [])
    refused = tensorcase("sweep", "--env", SMALL_TORCH, "--replay", "--fresh")
    assert (refused.status, "Choose one" in refused.err) == (2, True)
