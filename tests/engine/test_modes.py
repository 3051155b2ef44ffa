"""Each mode catches a bug that only it has, and counts only what really ran in it."""

import functools
from pathlib import Path

import pytest

from declarations import declare
from helpers import NEWEST, SMALL_TORCH, at_most, run, sweep, tensorcase

BODY = Path(__file__).with_name("planted_modes.py").read_text()
FLOATS = ["float32", "float64"]
MATRIX = "x=real(m, n, grad=False)"
OPERATORS = {
    "square": {"call": "x * x"},
    "own-rules": {"call": "Square.apply(x)"},
    "says-so": {"call": "says_so(x)"},
    "breaks": {"call": "breaks_the_graph(x)"},
    "leaves": {"call": "torch.from_numpy(x.detach().numpy())", "traits": ["leaves", "own-gradient"]},
    "dtype": {"call": "fake_dtype(x)", "dtypes": FLOATS},
    "strides": {"call": "fake_strides(x)", "arguments": MATRIX},
    "raises": {"call": "fake_raises(x)", "dtypes": FLOATS},
    "accepts": {"call": "fake_accepts(x)", "dtypes": FLOATS},
    "values": {"call": "traced_values(x)", "arguments": "x=real(n, grad=False)"},
    "gradient": {"call": "traced_gradient(x)"},
    "view": {"call": "traced_view(x)", "arguments": "x=real(n, grad=False)"},
    "cast": {"call": "cast_values(x)"},
    "batch": {"call": "WrongBatch.apply(x)"},
    "tangent": {"call": "WrongTangent.apply(x)"},
    "second": {"call": "WrongSecond.apply(x)"},
}
# For each mode: the number of checks, the operators that are right in it, and what is said of the others.
PLANTED = {
    "fake": (
        700,
        ["square", "says-so", "leaves"],
        {
            "dtype": "is float32 of shape (1,), but should be float64",
            "strides": "has strides (2, 1), but should have (1, 2)",
            "raises": "not supported",
            "accepts": "though an eager call is refused: x has the wrong dtype",
        },
    ),
    "vmap": (300, ["square", "own-rules"], {"batch": "under vmap"}),
    "jvp": (300, ["square", "own-rules"], {"tangent": "by finite differences"}),
    "double-backward": (300, ["square", "own-rules"], {"second": "by finite differences"}),
    "autocast": (300, ["square"], {"cast": "under autocast"}),
    "export": (100, ["square", "leaves"], {"values": "under torch.export"}),
    "compile": (
        100,
        ["breaks"],
        {"values": "under torch.compile", "gradient": "x.grad holds", "view": "is a copy of x, but should be a view"},
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("modes")


@pytest.fixture(scope="module")
def swept(folder):
    file = declare(folder / "planted.py", BODY, **OPERATORS)

    @functools.cache
    def in_mode(mode):
        checks, right, wrong = PLANTED[mode]
        options = [*at_most(checks), "--save", folder / mode, *(f"--op={op}" for op in (*right, *wrong))]
        return sweep("--env", NEWEST["torch"], "--operators", file, "--mode", mode, *options)

    return in_mode


def counts(done, op, mode):
    (coverage,) = [each for each in done.document["coverage"] if each["op"] == op]
    return {status: count for status, count in coverage["modes"][mode].items() if count}


@pytest.mark.extended
@pytest.mark.parametrize("mode", PLANTED)
def test_a_mode_finds_its_own_bugs_and_no_others(swept, mode):
    done, wrong = swept(mode), PLANTED[mode][2]
    findings = done.document["findings"]
    assert {(each["op"], each["mode"]) for each in findings} == {(op, mode) for op in wrong}, done.out
    for op, words in wrong.items():
        assert any(words in each["message"] for each in findings if each["op"] == op), done.out
    assert done.status == 1


@pytest.mark.extended
@pytest.mark.parametrize(("mode", "op"), [("fake", "says-so"), ("export", "leaves"), ("compile", "breaks")])
def test_what_did_not_run_in_a_mode_is_counted_as_refused(swept, mode, op):
    assert list(counts(swept(mode), op, mode)) == ["refused"]


@pytest.mark.extended
@pytest.mark.parametrize("mode", ["fake", "vmap", "jvp"])
def test_the_saved_scripts_reproduce(swept, folder, mode):
    found = swept(mode).document["findings"]
    done = run(folder / mode, "--env", NEWEST["torch"])
    assert list(done.verdicts.values()) == ["reproduced"] * len(found), done.out


@pytest.mark.extended
def test_a_finding_is_known_in_its_own_mode_and_not_gone_in_another(tmp_path):
    file = declare(tmp_path / "mine.py", BODY, batch=OPERATORS["batch"])
    options = "--env", NEWEST["torch"], "--operators", file, *at_most(200)
    sweep(*options, "--mode", "vmap", "--record")
    eager, both = sweep(*options), sweep(*options, "--mode", "eager", "--mode", "vmap")
    assert (eager.status, eager.document["findings"], eager.document["gone"]) == (0, [], []), eager.out
    assert (both.status, {each["status"] for each in both.document["findings"]}) == (0, {"known"}), both.out


@pytest.mark.extended
def test_to_static_is_held_to_eager(tmp_path):
    body = "import paddle\n\ndef differs(x):\n    return x * (2 if paddle.in_dynamic_mode() else 3)\n"
    file = declare(tmp_path / "mine.py", body, "paddle", differs={"call": "differs(x)"}, square={"call": "x * x"})
    done = sweep("--env", NEWEST["paddle"], "--operators", file, "--mode", "static", *at_most(60))
    assert {(each["op"], each["mode"]) for each in done.document["findings"]} == {("differs", "static")}, done.out
    assert counts(done, "square", "static")["passed"] > 0


def test_all_is_the_modes_that_a_release_has():
    done = sweep("--env", "torch-1.12.1", "--op", "exp", "--mode", "all", *at_most(300))
    assert list(done.document["coverage"][0]["modes"]) == ["eager", "jvp", "double-backward", "autocast"], done.out


@pytest.mark.extended
def test_compile_works_after_a_mode_that_has_imported_the_compiler():
    modes = "--mode", "export", "--mode", "compile"
    done = sweep("--env", NEWEST["torch"], "--op", "neg", *modes, *at_most(12))
    compiled = counts(done, "neg", "compile")
    assert ("passed" in compiled, "failed" in compiled) == (True, False), done.out  # bool is refused, if it is reached


def test_a_mode_that_the_release_lacks_is_not_green():
    done = sweep("--env", SMALL_TORCH, "--op", "exp", "--mode", "compile", "--budget", "3")
    assert (done.status, done.document["environments"][0]["lacking_modes"]) == (3, ["compile"]), done.out


@pytest.mark.parametrize(("mode", "words"), [("jit", "there is no such mode"), ("static", "torch has no such mode")])
def test_a_wrong_mode_is_bad_usage(mode, words):
    done = tensorcase("sweep", "--env", SMALL_TORCH, "--mode", mode)
    assert (done.status, words in done.err) == (2, True), done.err
