"""`sweep --against` another framework: who is wrong, and what only differs."""

import json
import shutil

import pytest

from declarations import declare
from helpers import CHECKOUT, SMALL_PADDLE, SMALL_TORCH, at_most, sweep, tensorcase

BOTH = ["--env", SMALL_TORCH, "--against", SMALL_PADDLE]
OPS = ["--op", "log_softmax", "--op", "sign", "--op", "RMSprop"]


@pytest.fixture(scope="module")
def swept():
    return sweep(*BOTH, *OPS, "--fresh", *at_most(400))


def differences(done, op):
    return [each for each in done.document["differences"] if each["op"] == op]


def test_the_side_that_the_reference_blames_gets_the_finding_though_it_is_that_of_against(swept):
    (finding,) = [each for each in swept.document["findings"] if each["cause"] == ["scale"]]
    assert (finding["env"], finding["op"], finding["property"]) == (SMALL_PADDLE, "log_softmax", "agreement")
    assert (swept.status, finding["others"]) == (1, {"torch 1.12.1": "right"})
    assert "torch 1.12.1 gets this call right." in swept.out


def test_what_a_framework_documents_is_a_convention_and_no_finding(swept):
    (difference,) = [each for each in differences(swept, "RMSprop") if each["kind"] == "convention"]
    assert difference["about"] == "eps_under_root"
    assert "paddle: Epsilon is added under the square root." in swept.out
    wrong = [each for each in swept.document["findings"] if each["op"].lower() == "rmsprop" and not each["cause"]]
    assert wrong == []


def test_what_neither_defines_is_a_difference_with_a_call_that_shows_it(swept):
    (difference,) = [each for each in differences(swept, "sign") if each["about"] == "a NaN"]
    paddle, torch = difference["sides"]
    assert (difference["kind"], "nan" in paddle["answer"], "nan" in torch["answer"]) == ("undefined", True, False)
    assert "paddle.sign(x)" in paddle["source"]
    assert [each for each in swept.document["findings"] if "NaN" in each["message"] and each["op"] == "sign"] == []


def test_a_convention_is_told_even_if_no_check_has_shown_it():
    done = sweep(*BOTH, "--op", "linear", "--fresh", *at_most(1))
    assert "convention of linear in paddle: " in done.out


def test_two_frameworks_that_agree_are_green():
    done = sweep(*BOTH, "--op", "softsign", *at_most(60))
    assert (done.status, [each["name"] for each in done.document["environments"]]) == (0, [SMALL_TORCH, SMALL_PADDLE])


def test_a_sweep_in_which_the_other_framework_answered_nothing_is_not_green():
    done = sweep(*BOTH, "--op", "sinc", *at_most(20))  # which that release of Paddle lacks
    assert (done.status, "Not compared with it here: " in done.out) == (3, True), done.out


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ([*BOTH, "--op", "softmin"], "--op softmin: torch and paddle share no specification of it"),
        (["--env", SMALL_TORCH, "--against", "k2-1.14"], "torch and k2 have no operator in common"),
        (["--env", "paddle-2.5.1", *BOTH], "must be of one framework"),
        ([*BOTH, "--mode", "vmap"], "only in the mode eager"),
    ],
)
def test_what_cannot_be_compared_is_refused(options, told):
    done = tensorcase("sweep", *options, *at_most(1))
    assert (done.status, told in " ".join(done.err.split())) == (2, True), done.err


def test_a_users_operators_are_of_one_framework(tmp_path):
    file = declare(tmp_path / "mine.py", "", mine={"arguments": "x=real(n)", "call": "x + 1"})
    done = tensorcase("sweep", *BOTH, "--operators", file)
    assert (done.status, "declares no operator of paddle" in " ".join(done.err.split())) == (2, True), done.err


def test_record_keeps_the_differences_and_what_the_other_framework_does(tmp_path):
    for name in "harness", "cases":
        shutil.copytree(CHECKOUT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.jsonl", "differences.json"))
    copy = {"PYTHONPATH": str(tmp_path / "harness")}
    done = sweep(*BOTH, "--op", "log_softmax", "--op", "relu", "--record", *at_most(200), **copy)
    (finding,) = [each for each in done.document["findings"] if each["cause"] == ["scale"]]
    assert "Elsewhere: torch 1.12.1 gets this call right." in tensorcase("show", finding["id"], **copy).out
    recorded = json.loads((tmp_path / "cases/findings/differences.json").read_text())
    takes = {each["framework"]: "int64" in each["keeps"] for each in recorded["dtypes"] if each["op"] == "relu"}
    assert (takes, recorded["differences"]) == ({"paddle": False, "torch": True}, done.document["differences"])


@pytest.mark.extended
def test_a_gradient_that_differs_at_zero_is_decided_by_finite_differences():
    both = ["--env", "paddle-3.3.1", "--against", SMALL_TORCH]
    done = sweep(*both, "--op", "binary_cross_entropy_with_logits", "--fresh", *at_most(100))
    (finding,) = [each for each in done.document["findings"] if each["cause"] == ["zeros"]]
    assert (finding["env"], finding["property"], finding["others"]) == (
        "paddle-3.3.1",
        "agreement",
        {"torch 1.12.1": "right"},
    )
