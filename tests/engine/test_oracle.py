"""The oracle on a real framework: small faults that it must find, and right answers that it must accept."""

import re
import sys
from pathlib import Path

import pytest

from declarations import declare
from helpers import CHECKOUT, SMALL_PADDLE, SMALL_TORCH, at_most, call, run, sweep

WIDE, HALF = ["float32", "float64"], ["float32", "bfloat16"]
VECTOR, FROZEN = "x=real(n)", "x=real(n, grad=False)"


def operator(call, arguments=FROZEN, **fields):
    return {"call": call, "arguments": arguments, **fields}


# Each operator, and what is said of one of its findings.
PLANTED = {
    "small-sign": (operator("-1e-4 * x", numpy="1e-4 * x", traits=["elementwise"]), "(off by 200%)"),
    "long-rows": (operator("x * (3.09 if len(x) > 4000 else 3)", numpy="3 * x"), "(off by 3%)"),
    "zeros": (operator("softmax_that_gives_up(x)", dtypes=HALF), "holds 0, but should hold 0.0"),
    "lost-axis": (operator("x.sum(0)", numpy="x.sum(0, keepdims=True)"), "has shape (), but should have (1,)"),
    "small-gradient": (operator("Scaled.apply(x, -1)", VECTOR), "by finite differences (off by 200%)"),
    "slight-gradient": (operator("Scaled.apply(x, 1.0003)", VECTOR), "differences (slightly off by 0.03%)"),
    "half-sum": (operator("summed_in_its_own_dtype(x)", dtypes=HALF), "as in a wider dtype (off by 17%)"),
    "beside-nan": (operator("wrong_beside_a_nan(x)", dtypes=WIDE), "as in a wider dtype (off by 100%)"),
    "widens": (operator("x.double()"), "is float64, but should be float32"),
    "index-dtype": (
        operator(
            "x.argsort().to(torch.int32 if x.element_size() == 2 else torch.int64)", dtypes=HALF, traits=["selects"]
        ),
        "is int32, but should be int64",
    ),
    "no-reference": (operator("x.float().sin().to(x.dtype)", dtypes=["float64"]), "by less than float32 can hold"),
    "long-sign": (
        operator("x * (-3 if len(x) >= 64 else 3)", traits=["elementwise"]),
        "as for a short piece of its operands (off by 200%)",
    ),
    "half-inside": (operator("(x.half().float() if x.element_size() == 4 else x) * 3", numpy="3 * x"), "slightly off"),
    "tail-sign": (
        operator("(10 * x).exp() * (1 - 2 * (x < -1.5))", numpy="np.exp(10 * x)", traits=["elementwise"]),
        "(off by 200%)",
    ),
    "tied-gradient": (operator("max_that_drops_ties(x)", VECTOR, traits=["selects"]), "as with contiguous operands"),
    "overwrites": (operator("x.exp().mul_(2)", VECTOR), "modified by an inplace operation"),
    "wrong-beside-a-cast": (operator("Scaled.apply(x.float(), 1.05).to(x.dtype)", VECTOR), "differences (off by 5%)"),
    "last-digits": (operator("Scaled.apply(x, 1 + 1e-12)", VECTOR, dtypes=WIDE), "x.grad times x sums to"),
    "two-degrees": (operator("slight_and_gross(x)"), "(slightly off by 0.01%)"),
}
RIGHT = {
    "cancels": operator("(x + 100) - 100", VECTOR, numpy="x + 0", traits=["elementwise"], dtypes=[*WIDE, "bfloat16"]),
    "saturates": operator("1 - (8 * x).tanh() ** 2", VECTOR, numpy="np.cosh(8 * x) ** -2", dtypes=WIDE),
    "accumulates": operator("(x / 3).cumsum(0)", VECTOR, numpy="np.cumsum(x) / 3", dtypes=WIDE),
    "centres": operator("(x - x.mean()).sum()", VECTOR, numpy="x.sum() * 0", dtypes=WIDE),
    "normalises": operator("F.layer_norm(x, x.shape)", VECTOR, dtypes=WIDE),
    "jumps": operator("(x * 10).floor()", VECTOR, numpy="np.floor(x * 10)", traits=["elementwise"], dtypes=HALF),
    "pole": operator("(x * 100).tan()", VECTOR, numpy="np.tan(x * 100)", traits=["elementwise"], dtypes=WIDE),
    "casts-inside": operator("x * (x.float().pow(2).mean() + 1e-6).rsqrt().to(x.dtype)", VECTOR),
    "tiny": operator("Scaled.apply(x, 1)", VECTOR, numpy="1e-6 * x", dtypes=WIDE),
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder, body = tmp_path_factory.mktemp("oracle"), Path(__file__).with_name("planted_precision.py").read_text()
    operators = {**{op: fields for op, (fields, _) in PLANTED.items()}, **RIGHT}
    file = declare(folder / "mine.py", f"import torch.nn.functional as F\n{body}", **operators)
    return sweep("--env", SMALL_TORCH, "--operators", file, *at_most(11_000), "--save", folder / "saved")


def findings(done, op):
    return [each for each in done.document["findings"] if each["op"] == op]


def coverage(done, op):
    return next(each for each in done.document["coverage"] if each["op"] == op)


@pytest.mark.parametrize("op", PLANTED)
def test_a_small_fault_is_found(swept, op):
    assert any(PLANTED[op][1] in each["message"] for each in findings(swept, op)), swept.out


@pytest.mark.parametrize("op", RIGHT)
def test_a_right_operator_that_cancels_or_accumulates_is_tested_and_has_no_finding(swept, op):
    counts = coverage(swept, op)
    assert (findings(swept, op), counts["grid_finished"], counts["untested"]) == ([], True, False)


def test_the_saved_scripts_reproduce(swept):
    found = swept.document["findings"]
    done = run(Path(found[0]["script"]).parent, "--env", SMALL_TORCH)
    assert list(done.verdicts.values()) == ["reproduced"] * len(found), done.out


def test_a_slight_error_does_not_stand_for_a_gross_one_and_is_listed_after_it(swept):
    assert [(each["slight"], each["error"]) for each in findings(swept, "two-degrees")] == [(False, 1), (True, 1e-4)]
    degrees = [each["slight"] for each in swept.document["findings"]]
    assert degrees == sorted(degrees)


def test_excuses_are_counted_by_name_in_the_results_and_the_summary(swept):
    total = sum(each["excused"].get("dtype-limits", 0) for each in swept.document["coverage"])
    assert total > 0
    assert f"dtype-limits {total:,}" in " ".join(swept.out.split())


def test_an_operator_whose_checks_were_mostly_excused_was_not_tested(tmp_path):
    file = declare(tmp_path / "mine.py", "", random=operator("x + torch.rand(len(x))"))
    done = sweep("--env", SMALL_TORCH, "--operators", file, *at_most(100))
    assert (done.status, coverage(done, "random")["untested"]) == (3, True), done.out
    assert "Untested, since most checks were excused: random." in done.out


@pytest.mark.parametrize("env", [SMALL_TORCH, SMALL_PADDLE])
def test_mutants_of_real_operators_are_killed(env):
    """Only a fault that is below what finite differences resolve may survive."""
    operators = [f"--op={op}" for op in ("tanh", "sum", "matmul", "softmax")]
    done = call(sys.executable, CHECKOUT / "benchmarks" / "mutation.py", "--env", env, "--drawn", 20, *operators)
    assert done.status == 0, done.err
    survivors = re.findall(r"survived: \w+: (.*)", done.out)
    assert set(survivors) <= {"scale in backward, when float64", "float64 in float32 in backward, when float64"}
    assert int(re.search(r"of (\d+) mutants killed", done.out)[1]) >= 40
