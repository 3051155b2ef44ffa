"""Promotion, numbers at a dtype's limits, unwritten memory, overlaps and misuse: each catches a planted bug."""

from pathlib import Path

import pytest

from declarations import declare
from helpers import at_most, run, sweep

FLOATS = ["float32", "float64"]
ONE, TWO = "x=real(n, grad=False)", "x=real(n, grad=False), y=real(n, grad=False)"
MATRIX = "x=real(m, n, grad=False)"
ASKED = f"{ONE}, dtype=pick('float32', 'float64')"
# Each operator's fields, and what is said of its one finding.
PLANTED = {
    "promotes": (
        {"arguments": TWO, "call": "(x + y).to(x.dtype)", "traits": ["elementwise"], "dtypes": FLOATS},
        "is float32, but should be float64, as x + y is",
    ),
    "ignores-dtype": (
        {"arguments": ASKED, "call": "x.sum(0)", "traits": ["as-asked", "casts"]},
        "is float32, but float64 was asked for",
    ),
    "one-dtype": (
        {"arguments": TWO, "call": "one_dtype(x, y)", "traits": ["independent"], "dtypes": FLOATS},
        "the state was made for the first operand",
    ),
    "detour": (
        {
            "call": "(x.float() * 2).to(x.dtype)",
            "numpy": "x * 2",
            "traits": ["full-range"],
            "dtypes": ["float64"],
            "arguments": ONE,
        },
        "to float64's precision",
    ),
    "truncates": (
        {
            "arguments": f"{ONE}, factor=number(2)",
            "call": "x * (factor if factor > 3 else int(factor))",
            "numpy": "x * factor",
        },
        "when factor is 2.25",
    ),
    "unwritten": ({"arguments": MATRIX, "call": "unwritten(x)"}, "by what its memory held before"),
    "nan-slope": ({"arguments": "x=real(n)", "call": "torch.where(x == 0, x, x * x / x)"}, "x.grad holds nan"),
    "views": ({"arguments": MATRIX, "call": "flattened(x)"}, "view size is not compatible"),
    "stalls": (
        {"arguments": "x=real(1), y=real(n, grad=False)", "call": "StallsBackward.apply(x, y)", "dtypes": ["bfloat16"]},
        "y has shape (4099,): x.grad holds",
    ),
    "together": (
        {"arguments": "x=real(n), y=real(n)", "call": "WrongTogether.apply(x, y)", "dtypes": FLOATS},
        "by finite differences",
    ),
    "unit": ({"arguments": MATRIX, "call": "takes_unit_strides(x)"}, "as with contiguous operands"),
    "number": ({"arguments": TWO, "call": "trusting(x, y, isinstance(y, int))"}, "when y is a Python number"),
    "rank": ({"arguments": TWO, "call": "trusting(x, y, np.ndim(y) > 1)"}, "when y has an axis too many"),
    "list": ({"arguments": f"{ONE}, sizes=[1]", "call": "trusting(x, x, not sizes)"}, "when sizes is empty"),
    "no-step": ({"arguments": f"{ONE}, step=2", "call": "trusting(x, x, step == 0)"}, "when step is 0"),
    "far-index": (
        {"arguments": f"{ONE}, i=index(2, below=n)", "call": "trusting(x, x, np.any(np.array(i) > 10**6))"},
        "when i is out of range",
    ),
    "unequal": (
        {"arguments": TWO, "call": "trusting(x, x, np.ndim(x) == np.ndim(y) == 1 and len(y) > len(x) > 1)"},
        "when y has shape (3,)",
    ),
    "half-up": (
        {"arguments": ONE, "call": "torch.floor(x + 0.5)", "numpy": "np.round(x)", "traits": ["elementwise"]},
        "x holds values that end in .5",
    ),
    "cut-off": (
        {"arguments": ONE, "call": "x.clamp(min=-64)", "numpy": "x + 0", "traits": ["elementwise"]},
        "x holds values far from 0",
    ),
    "plain-log": (
        {
            "arguments": "x=positive(n, grad=False)",
            "call": "x * (x > 1e-5)",
            "numpy": "x + 0",
            "traits": ["elementwise"],
        },
        "x holds tiny values",
    ),
    "one-pass": (
        {"arguments": "x=real(n + 8, grad=False)", "call": "(x * x).mean() - x.mean() ** 2", "numpy": "x.var()"},
        "x holds values with a large mean and a small spread",
    ),
    "drops-nan": (
        {"arguments": ONE, "call": "x[x == x].sum()", "numpy": "x.sum()", "traits": ["non-finite"]},
        "x holds a NaN",
    ),
    "empty-window": (
        {"arguments": f"{ONE}, start=pick(0, 99)", "call": "x[start:].mean()", "traits": ["finite"]},
        "holds nan, but should be a number",
    ),
    "no-conjugate": (
        {"arguments": "x=real(n)", "call": "SquareWithoutConjugate.apply(x)", "dtypes": ["float32", "complex64"]},
        "when the dtype is complex64: x.grad has the real part",
    ),
    "squares-first": (
        {"arguments": ONE, "call": "(x * x).sqrt()", "numpy": "abs(x)", "traits": ["elementwise", "float-range"]},
        "holds inf",
    ),
    "overflows-early": (
        {
            "arguments": ONE,
            "call": "(x.exp() + (-x).exp()) / 32",
            "numpy": "np.cosh(x) / 16",
            "traits": ["elementwise", "float-range"],
        },
        "x holds values whose exponential is near its dtype's limit",
    ),
    "clamps-its-domain": (
        {
            "arguments": "x=unit(n)",
            "call": "x.clamp(-1, 1).asin()",
            "numpy": "np.arcsin(x)",
            "traits": ["elementwise", "non-finite"],
        },
        "x holds values at or past the ends of its domain",
    ),
    "real-part-only": (
        {"arguments": ONE, "call": "x.real != 0", "numpy": "x != 0", "dtypes": ["complex64"], "traits": ["exact"]},
        "holds False, but should hold True",
    ),
    "no-adjoint": (
        {"arguments": "x=unit(m, m)", "call": "x.t() + 0", "numpy": "x.T.conj()", "dtypes": ["complex64"]},
        "x holds values with an imaginary part",
    ),
    "no-distance": (
        {"arguments": "x=real(n), y=real(n)", "call": "((x - y) ** 2).sum().sqrt() ** 2"},
        "x holds equal values",
    ),
    "all-huge": (
        {"arguments": f"{ONE}, a=2, b=3", "call": "trusting(x, x, min(a, b) > 10**6)"},
        "when every integer option is 1099511627776",
    ),
    "over-input": ({"arguments": ONE, "call": "x.flip(0)", "out": "reversed_into(x, out)"}, "x and out share memory"),
    "overlap": ({"arguments": TWO, "call": "x + y", "in-place": "add_each(x, y)"}, "x and y share memory"),
}
RIGHT = {
    "adds": {"arguments": TWO, "call": "torch.add(x, y)", "traits": ["elementwise"], "dtypes": FLOATS},
    "documents": {"arguments": MATRIX, "call": "x.view(-1)"},
    "random": {"arguments": MATRIX, "call": "x.sum() + torch.rand(9)"},
    "narrows-floats": {
        "arguments": ONE,
        "call": "x.float() if x.is_floating_point() else x + 0",
        "traits": ["exact", "casts"],
        "dtypes": ["int32"],
    },
    "has-a-branch-cut": {
        "arguments": ONE,
        "call": "(x * 1j * -1j).sqrt()",
        "numpy": "np.sqrt(x)",
        "dtypes": ["complex64"],
        "traits": ["elementwise"],
    },
    "has-a-kink": {"arguments": "x=real(n)", "call": "(x * x).sqrt()"},
    "a-size-named-number": {"arguments": "x=real(number, grad=False)", "call": "x + 1"},
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder, body = tmp_path_factory.mktemp("rules"), Path(__file__).with_name("planted_rules.py").read_text()
    file = declare(folder / "mine.py", body, **{op: fields for op, (fields, _) in PLANTED.items()}, **RIGHT)
    return sweep("--env", "torch-1.12.1", "--operators", file, *at_most(7000), "--save", folder / "saved")


def messages(done, op):
    return [each["message"] for each in done.document["findings"] if each["op"] == op]


@pytest.mark.parametrize("op", PLANTED)
def test_a_planted_bug_is_found(swept, op):
    assert any(PLANTED[op][1] in each for each in messages(swept, op)), swept.out


@pytest.mark.parametrize("op", RIGHT)
def test_a_correct_operator_meets_the_whole_grid_and_has_no_finding(swept, op):
    (coverage,) = [each for each in swept.document["coverage"] if each["op"] == op]
    assert (messages(swept, op), coverage["grid_finished"], coverage["misuses"] > 0) == ([], True, True)


def test_a_right_gradient_is_not_blamed_for_differing_from_a_wrong_one(swept):
    assert len(messages(swept, "together")) == 1, swept.out


def test_the_saved_scripts_reproduce(swept):
    found = swept.document["findings"]
    done = run(Path(found[0]["script"]).parent, "--env", "torch-1.12.1")
    assert list(done.verdicts.values()) == ["reproduced"] * len(found), done.out


@pytest.mark.extended
@pytest.mark.parametrize(
    ("env", "told"),
    [
        # By number, since the release after these may mend them.
        (
            "torch-2.16.0",
            {
                "SGD": "in the fused form",
                "LBFGS": "view size",
                "sparse.sum": "int32 was asked for",
                "kron": "view size is not compatible",
            },
        ),
        ("paddle-3.3.1", {"fill": "by finite differences", "GRU": "in the frozen form", "Adagrad": "x is float64"}),
    ],
)
def test_real_bugs_of_optimizers_modules_chains_and_sparse_tensors_are_found_from_nothing(env, told):
    done = sweep("--env", env, "--fresh", *at_most(1200), *(f"--op={op}" for op in told))
    assert [op for op in told if not any(told[op] in each for each in messages(done, op))] == [], done.out


@pytest.mark.extended
def test_a_graph_that_states_another_dtype_than_it_gives_is_found():
    done = sweep("--env", "paddle-3.3.1", "--fresh", "--mode", "static", "--op", "unique", *at_most(100))
    assert any("but its graph says float32" in each for each in messages(done, "unique")), done.out
