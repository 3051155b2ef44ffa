"""Each property catches a bug planted on real tensors, shrinks it to its minimum, and is silent otherwise."""

from pathlib import Path

import pytest

from helpers import CHECKOUT, COMMAND, NEWEST, SMALL_TORCH, at_most, call, extended, run, with_json


@pytest.fixture(scope="module", params=[SMALL_TORCH, extended(NEWEST["torch"])])
def env(request):
    return request.param


@pytest.fixture(scope="module")
def swept(tmp_path_factory, env):
    options = [
        "--operators",
        CHECKOUT / "tests/engine/planted_operators.py",
        "--save",
        tmp_path_factory.mktemp("saved"),
    ]
    return with_json(*COMMAND, "sweep", "--env", env, *at_most(10_500), "--timeout", "3", *options)


def findings_of(swept, op):
    return [each for each in swept.document["findings"] if each["op"] == op]


def coverage_of(swept, op):
    return next(each for each in swept.document["coverage"] if each["op"] == op)


def operand(shape, dtype="float32", **more):
    return {"shape": shape, "dtype": dtype, **more}


@pytest.mark.parametrize(
    ("op", "prop", "outcome", "operands"),
    [
        ("ignores-strides", "layout", "wrong-result", [operand([2], layout="stepped")]),
        ("segfaults", "layout", "crash", [operand([3, 2], layout="transposed")]),
        ("hangs", "dtype", "timeout", [operand([0])]),
        ("one-sided", "gradient", "wrong-result", [operand([1], grad=True), operand([1])]),
        ("wrong-slope", "gradient", "wrong-result", [operand([], grad=True)]),
        ("half-way", "gradient", "exception", [operand([1], "float16", grad=True)]),
        ("clobbers", "memory", "wrong-result", [operand([1])]),
        ("overruns", "memory", "wrong-result", [operand([2])]),
        ("truncates", "agreement", "wrong-result", [operand([])]),
        ("asserts", "dtype", "exception", [operand([1], "float64")]),
        ("picky", "layout", "exception", [operand([2], layout="stepped")]),
        ("narrows", "dtype", "wrong-result", [operand([1], "float64")]),
        ("forgets", "gradient", "wrong-result", [operand([1], grad=True)]),
        ("gains-an-axis", "layout", "wrong-result", [operand([2], layout="stepped")]),
        ("other-form", "agreement", "wrong-result", [operand([1])]),
        ("bad-gradient", "gradient", "wrong-result", [operand([1], grad=True)]),
        ("stalls", "dtype", "wrong-result", [operand([4099], "bfloat16", values="negative")]),
    ],
)
def test_a_planted_bug_is_one_finding_at_its_minimum(swept, op, prop, outcome, operands):
    found = [
        (each["property"], each["outcome"], list(each["check"]["operands"].values())) for each in findings_of(swept, op)
    ]
    assert found == [(prop, outcome, operands)], swept.out


def test_one_bug_does_not_hide_the_next(swept):
    assert sorted(each["cause"] for each in findings_of(swept, "three-bugs")) == [["half"], ["integer"], ["x repeated"]]


@pytest.mark.parametrize("op", ["correct", "refuses", "random"])
def test_a_correct_operator_is_tested_and_has_no_finding(swept, op):
    assert findings_of(swept, op) == []
    assert coverage_of(swept, op)["grid_finished"]
    assert coverage_of(swept, op)["ran"] > 20


def test_coverage_tells_what_really_ran(swept):
    correct, refuses = coverage_of(swept, "correct"), coverage_of(swept, "refuses")
    assert {"transposed", "channels_last", "stepped", "expanded", "overlapping", "unit-zero"} <= correct[
        "layouts"
    ].keys()
    assert correct["backward"] > 100
    assert correct["drawn_rounds"] > 0
    assert set(refuses["dtypes"]["float64"]) == set(refuses["layouts"]["stepped"]) == {"refused"}
    assert coverage_of(swept, "never-works")["untested"]
    assert "Untested, since every check was refused: never-works." in swept.out


def test_new_findings_turn_the_sweep_red(swept):
    assert swept.status == 1
    assert swept.document["checks"] == sum(each["checks"] for each in swept.document["coverage"])


def test_each_saved_script_fails_under_plain_python_and_its_control_passes(swept, env, launcher):
    python = launcher(env)
    scripts = [each["script"] for each in swept.document["findings"] if each["outcome"] != "timeout"]
    assert len(scripts) == 19
    for script in scripts:
        check = "import runpy, sys; runpy.run_path(sys.argv[1])['control']('cpu'); print('passed', flush=True)"
        done = call(python, "-c", f"{check}; runpy.run_path(sys.argv[1], run_name='__main__')", script)
        assert ("passed" in done.out, done.status != 0) == (True, True), script


def test_run_accepts_the_saved_scripts_as_they_are(swept, env):
    done = run(Path(swept.document["findings"][0]["script"]).parent, "--env", env, "--timeout", "12")
    assert (done.status, list(done.verdicts.values())) == (0, ["reproduced"] * 20)


@pytest.mark.parametrize(
    ("op", "workaround", "trigger"),
    [
        ("ignores-strides", "Use a contiguous copy of x.", "x = x_base[::2]"),
        ("segfaults", "Use a contiguous copy of x.", "x = x_base.t()"),
        ("overruns", "Use a contiguous out.", "out = out_base[::2]"),
        ("stalls", "Cast x to float32.", "torch.bfloat16"),
        ("one-sided", "Let y need a gradient.", "x.requires_grad_()"),
        ("other-form", "Use the plain call, not the in-place form.", "x.abs_()"),
        ("wrong-slope", "No neighbouring call is right.", "by finite differences"),
    ],
)
def test_a_script_is_written_as_a_person_would_and_names_its_workaround(swept, op, workaround, trigger):
    (finding,) = findings_of(swept, op)
    assert (finding["workaround"], f'workaround = "{workaround}"' in finding["source"]) == (workaround, True)
    assert trigger in finding["source"].partition("def trigger")[2].partition("def control")[0]


def test_a_control_fails_once_its_reference_is_wrong_too(swept, env, tmp_path):
    (finding,) = findings_of(swept, "ignores-strides")
    (tmp_path / "worse.py").write_text(finding["source"].replace("as_if_packed(x) + 0", "as_if_packed(x) + 1"))
    done = run(tmp_path / "worse.py", "--env", env)
    assert (list(done.verdicts.values()), "the control failed" in done.out) == (["broken"], True), done.out
