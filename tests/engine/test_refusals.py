"""A script that expects a refusal passes for that refusal, and for no other error."""

import json

import pytest

from declarations import declare
from helpers import CHECKOUT, NEWEST, SMALL_TORCH, at_most, call, run, sweep, tensorcase
from tensorcase.engine import refusals
from tensorcase.engine.executor import Raised
from tensorcase.known_bugs.findings import migration, store
from test_modes import BODY, OPERATORS

MIXED = RuntimeError("expected scalar type Double but found Float")
WRONG_DTYPE = TypeError("x has the wrong dtype")
UNUSUAL = TypeError("add() received an invalid combination of arguments - got (float)")


class OwnError(Exception):
    pass


def expect(seen, raised):
    """Run the lines that were written for one error, on a call that raises another, or none."""
    lines = refusals.expecting(
        Raised("forward", type(seen).__name__, str(seen), str(seen)), ["if raised: raise raised"]
    )
    exec("\n".join([refusals.IS_REFUSAL, *lines]), {"raised": raised})


@pytest.mark.parametrize("seen", [MIXED, WRONG_DTYPE, UNUSUAL, OwnError("no float64"), Exception("no float64")])
def test_it_passes_for_the_refusal_that_was_seen_and_fails_without_one(seen):
    expect(seen, seen)
    with pytest.raises(AssertionError, match="should be refused"):
        expect(seen, None)


@pytest.mark.parametrize(
    ("seen", "other"),
    [
        (MIXED, AttributeError("module 'torch' has no attribute 'complex'")),
        (MIXED, NameError("name 'dtype' is not defined")),
        (MIXED, NotImplementedError("\"mm\" not implemented for 'ComplexFloat'")),
        (MIXED, RuntimeError("mat1 and mat2 shapes cannot be multiplied")),
        (WRONG_DTYPE, TypeError("sum() got an unexpected keyword argument 'dtype'")),
        (UNUSUAL, TypeError("add() got an unexpected keyword argument 'alpha'")),
        (OwnError("no float64"), AttributeError("module 'mine' has no attribute 'scale'")),
    ],
)
def test_any_other_error_goes_through(seen, other):
    with pytest.raises(type(other)) as caught:
        expect(seen, other)
    assert caught.value is other


def test_every_stored_script_of_a_missing_refusal_says_which_it_expects():
    stored = [each for path in (CHECKOUT / "cases/findings").glob("*.jsonl") for each in store.load(path)]
    scripts = [each.script for each in stored if each.script and each.finding.failure.rule == "mode-refuses"]
    assert scripts
    assert not [each for each in scripts if "assert_raises(Exception)" in each or " as error:" not in each]


def test_a_stored_script_fails_under_plain_python_where_the_mode_is_missing(tmp_path):
    stored = store.load(CHECKOUT / "cases/findings/torch.jsonl")
    (script,) = [
        each.script for each in stored if (each.finding.op, each.finding.failure.rule) == ("mm", "mode-refuses")
    ]
    (tmp_path / "mm.py").write_text(script)
    python = tensorcase("env", "build", SMALL_TORCH).out.splitlines()[-1].strip()
    done = call(python, tmp_path / "mm.py")
    assert (done.status, "in trigger" in done.err) == (1, True), done.err
    assert done.err.splitlines()[-1].startswith("AttributeError")


@pytest.mark.extended
def test_recording_replaces_a_users_stored_script_that_takes_any_error(tmp_path):
    file = declare(tmp_path / "planted.py", BODY, accepts=OPERATORS["accepts"])
    options = ["--env", NEWEST["torch"], "--operators", file, "--mode", "fake", "--record"]
    sweep(*options, *at_most(100))
    path = tmp_path / "planted.findings.jsonl"
    schema, line, *_ = path.read_text().splitlines()
    outdated = json.loads(line)
    outdated["script"] = outdated["script"].replace("    try:", f"    {migration.ANY_ERROR}\n        pass\n    try:")
    path.write_text(f"{schema}\n{json.dumps(outdated)}\n")
    assert store.load(path)[0].sound_script is None
    sweep(*options, "--replay")
    assert store.load(path)[0].script == json.loads(line)["script"]


@pytest.mark.extended
def test_a_saved_script_is_not_ok_where_the_mode_is_missing(tmp_path):
    file = declare(tmp_path / "planted.py", BODY, accepts=OPERATORS["accepts"])
    sweep("--env", NEWEST["torch"], "--operators", file, "--mode", "fake", *at_most(100), "--save", tmp_path / "found")
    done = run(tmp_path / "found", "--env", NEWEST["torch"], "--env", SMALL_TORCH)
    verdicts = {each["env"]: each["verdict"] for each in done.results}
    assert verdicts == {NEWEST["torch"]: "reproduced", SMALL_TORCH: "unsupported"}, done.out
