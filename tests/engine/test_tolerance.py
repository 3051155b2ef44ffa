"""The judge of one answer, on arrays: what it must blame, what it must accept, and the script line that repeats it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorcase.engine.assert_lines import assertion
from tensorcase.engine.tolerance import EPS, Slack, Tolerance, compare

F32, F16 = Tolerance("float32"), Tolerance("float16")
ALONE = Tolerance("float32", separately=True)
MANY = np.linspace(1, 2, 1000)


def judged(got, want, tolerance, *slacks):
    with np.errstate(all="ignore"):
        return compare(np.asarray(got), np.asarray(want), tolerance, slacks)


def off(dtype, roundings, values=MANY):
    return (values * (1 + roundings * EPS[dtype])).astype(dtype)


def with_one(value, values=MANY):
    changed = values.astype("float32")
    changed[7] = value
    return changed


WRONG = {
    "200 roundings": (off("float32", 200), MANY, F32),
    "8 roundings in half": (off("float16", 8), MANY, F16),
    "the whole, though no element": (off("float32", 48), MANY, F32),
    "one element, though not the whole": (with_one(MANY[7] * 1.00002), MANY, F32),
    "a small answer's sign": (np.float32([-1e-20]), [1e-20], F32),
    "a small element beside a large one": (np.float32([1, 0]), [1, 1e-9], ALONE),
    "NaN": (with_one(np.nan), MANY, F32),
    "a number for NaN": (np.float32([1]), [np.nan], F32),
    "beside an overflow": (np.float16([np.inf, 3]), [1e6, 2], F16),
    "beside NaN": (np.float32([np.nan, 3]), [np.nan, 2], F32),
    "an axis of size 1": (np.float32([[1]]), [1.0], F32),
    "a moved value": (off("float32", 8), MANY, Tolerance("float32", exact=True)),
    "a long sum in half": (off("float16", 8), MANY, Tolerance("float16", terms=50_000)),
    "a truth for a number": (np.array([True]), [2.0], Tolerance(None)),
    "an integer's last digit": (np.int32([2_000_000_001]), [2e9], Tolerance(None)),
    "more than a fraction": (np.int64([4]), [3.0], Tolerance(None, separately=True, truncates=True)),
    "a fraction": (np.int64([2]), [2.5], Tolerance(None)),
    "a large integer": (np.int64([2**60]), np.longdouble([2**60]) + 1, Tolerance(None, extreme=True)),
}
RIGHT = {
    "a few roundings": (off("float32", 5), MANY, F32),
    "a long sum": (off("float32", 140), MANY, Tolerance("float32", terms=50_000)),
    "a declared precision": (np.float32([1.01, 0.001]), [1, 0], Tolerance("float32", precision=0.01)),
    "a flush to zero": (np.float32([0]), [1e-40], F32),
    "the same NaN": (np.float32([np.nan, 2]), [np.nan, 2], F32),
    "TF32": (off("float16", 2).astype("float32"), MANY, Tolerance("float32", tf32=True)),
    "a dropped fraction": (np.int64([2]), [2.5], Tolerance(None, truncates=True)),
    "float16 beside bfloat16": (np.float16([1.5e-7]), [1.5e-7], Tolerance("bfloat16")),
}
EXCUSED = {
    "past float16": (np.float16([np.inf, 2]), [1e6, 2], F16, "overflow"),
    "past int8": (np.int8([-56]), [200.0], Tolerance(None), "overflow"),
    "NumPy's NaN": (np.float32([0]), [np.nan], Tolerance("float32", trusts_nonfinite=False), "undefined"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_is_blamed_and_its_script_line_tells_it_from_the_right_one(name):
    got, want, _ = WRONG[name]
    comparison = judged(*WRONG[name])
    assert comparison.problem
    line = assertion("answer", got, np.asarray(want), comparison)
    exec(line, {"np": np, "answer": np.asarray(want)})
    with pytest.raises(AssertionError):
        exec(line, {"np": np, "answer": got})


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(name):
    comparison = judged(*RIGHT[name])
    assert (comparison.problem, comparison.excuse) == (None, None)


@pytest.mark.parametrize("name", EXCUSED)
def test_an_answer_that_cannot_be_judged_is_excused_by_name(name):
    *arguments, excuse = EXCUSED[name]
    comparison = judged(*arguments)
    assert (comparison.problem, comparison.excuse) == (None, excuse)


def test_slack_is_measured_only_while_the_answer_seems_wrong():
    slacks = iter([Slack(1e-9), Slack(1e-3), Slack(1.0)])
    assert compare(np.float32([1e-4]), np.array([2e-4]), F32, slacks).problem is None
    assert list(slacks) == [Slack(1.0)]


def test_an_answer_that_rounding_decides_did_not_pass():
    assert judged(np.float32([0]), [1.0], F32, Slack(2.1, singular=True)).excuse == "ill-conditioned"


def test_slack_for_one_element_is_none_for_another():
    assert judged(np.float32([0, 2.1]), [1.0, 2.0], F32, Slack(np.array([np.inf, 0]))).element == 1


@pytest.mark.parametrize(("factor", "slight"), [(1.0001, True), (1.03, False)])
def test_it_says_how_far_off_an_answer_is(factor, slight):
    comparison = judged((MANY * factor).astype("float32"), MANY, F32)
    assert (comparison.error, comparison.slight) == (pytest.approx(factor - 1, rel=0.01), slight)


@given(st.integers(-80, 80), st.integers(1, 50), st.sampled_from([0, 3, 200, 10**6]))
def test_the_verdict_does_not_depend_on_the_scale(exponent, size, roundings):
    want = MANY[:size] * 2.0**exponent
    assert bool(judged(off("float32", roundings, want), want, F32).problem) == (roundings > 3)
