"""A program's operands may share a storage, and its call may be several steps. Both run, shrink and are saved."""

from pathlib import Path

import pytest

from declarations import declare
from helpers import NEWEST, SMALL_PADDLE, TORCH, at_most, extended, run, sweep

BODY = """\
import torch


def is_transpose(x, y):
    return x.data_ptr() == y.data_ptr() and x.stride() == y.stride()[::-1] != y.stride() and min(x.shape) > 1


def is_shifted(x, y):
    return 0 < (y.data_ptr() - x.data_ptr()) // 4 < len(x) and x.stride() == y.stride() == (1,)


class Descent(torch.optim.Optimizer):
    def step(self):
        for weight in self.param_groups[0]["params"]:
            weight.data.sub_(weight.grad.as_strided(weight.shape, (1,)))


def double_and_add(x, y, out):
    torch.mul(x, 2, out=out).add_(y)


def apart(y, out):
    if y.untyped_storage().data_ptr() == out.untyped_storage().data_ptr():
        raise RuntimeError("no")
    return y
"""
VECTORS = "x=real(n, grad=False), y=real(n, grad=False)"
STEP = "weight = torch.nn.Parameter(x); weight.grad = y; Descent([weight], {}).step()"
SUM = {"arguments": VECTORS, "call": "2 * x + y", "traits": ["elementwise"]}
FORMS = {"in-place": "double_and_add(x, {}, x)", "out": "double_and_add(x, {}, out)"}
CORRECT = {
    "copies": {**SUM, **{form: text.format("y.clone()") for form, text in FORMS.items()}},
    "refuses": {
        **SUM,
        "in-place": FORMS["in-place"].format("apart(y, x)"),
        "out": FORMS["out"].format("apart(y, out)"),
    },
}
PLANTED = {
    **{form: {**SUM, form: text.format("y")} for form, text in FORMS.items()},
    "same": {"arguments": "x=real(*S), y=real(*S)", "call": "x + y + (x.data_ptr() == y.data_ptr() != 0)"},
    "transpose": {"arguments": VECTORS.replace("(n,", "(n, n,"), "call": "x @ y + is_transpose(x, y)"},
    "shifted": {"arguments": VECTORS, "call": "x + y + is_shifted(x, y)"},
    "lost-write": {
        "arguments": "x=real(m, n, grad=False, repeats=False)",
        "call": "z = x * 1; z.reshape(-1).mul_(2); z.sum()",
    },
    "hidden-write": {"call": "z = x * 1; view = z[:1]; view.data.mul_(2); z"},
    "step": {"arguments": VECTORS, "call": STEP, "traits": ["assigns", "independent"]},
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    file = declare(folder / "planted.py", BODY, **PLANTED, **CORRECT)
    return sweep("--env", NEWEST["torch"], "--operators", file, *at_most(2000), "--save", folder / "saved")


def the_finding(swept, op):
    found = [each for each in swept.document["findings"] if each["op"] == op]
    assert len(found) == 1, swept.out
    return found[0]


def trigger_of(finding):
    return [line.strip() for line in finding["source"].partition("def trigger")[2].partition("\n\n")[0].splitlines()]


@pytest.mark.extended
@pytest.mark.parametrize(
    ("op", "shapes", "lines"),
    [
        ("same", [[]], {"y = x"}),
        ("transpose", [[2, 2]], {"y = x.t()", "x = y.t()"}),
        ("shifted", [[2], [3], [4]], {f"y = x_base[{offset}:]" for offset in (1, 2, 3)}),
    ],
)
def test_a_bug_that_needs_shared_memory_is_one_finding_that_says_so(swept, op, shapes, lines):
    finding = the_finding(swept, op)
    assert (finding["property"], finding["cause"]) == ("layout", ["y shared"])
    assert finding["message"].startswith("when x and y share memory")
    assert "as with separate operands" in finding["message"]
    assert finding["workaround"].startswith("Use a separate")
    assert lines.intersection(trigger_of(finding)), finding["source"]
    assert finding["check"]["operands"]["y"]["shape"] in shapes


@pytest.mark.extended
@pytest.mark.parametrize(
    ("form", "shared", "line", "workaround"),
    [("in-place", "y", "y = x", "Use a separate copy of y."), ("out", "out", "out = y", "Use a separate out.")],
)
def test_a_write_over_an_input_is_found_and_shrunk(swept, form, shared, line, workaround):
    finding = the_finding(swept, form)
    assert (finding["cause"], finding["workaround"]) == ([form, f"{shared} shared"], workaround)
    assert (finding["check"]["operands"]["y"]["shape"], line in trigger_of(finding)) == ([1], True)


@pytest.mark.extended
@pytest.mark.parametrize(
    ("op", "cause", "shape", "steps"),
    [
        ("lost-write", ["x permuted"], [2, 2], ["z = x * 1", "z.reshape(-1).mul_(2)", "result = z.sum()"]),
        ("hidden-write", [], [1], ["view = z[:1]", "view.data.mul_(2)", "result.backward(gradient)"]),
        ("step", ["y gapped"], [2], ["weight.grad = y", "operators.Descent([weight], {}).step()", "result = x"]),
    ],
)
def test_a_bug_in_several_steps_is_shrunk_and_written_a_step_to_a_line(swept, op, cause, shape, steps):
    finding = the_finding(swept, op)
    assert (finding["cause"], finding["check"]["operands"]["x"]["shape"]) == (cause, shape)
    assert [line for line in trigger_of(finding) if line in steps] == steps


@pytest.mark.extended
def test_the_saved_scripts_reproduce(swept):
    done = run(Path(the_finding(swept, "same")["script"]).parent, "--env", NEWEST["torch"])
    assert list(done.verdicts.values()) == ["reproduced"] * len(PLANTED), done.out


@pytest.mark.parametrize("env", [SMALL_PADDLE, extended(TORCH), extended(NEWEST["paddle"])])
def test_operands_that_share_memory_hold_the_values_of_their_separate_copies(tmp_path, env):
    fields = {"arguments": "x=real(*S, grad=False), y=real(*broadcast(S), grad=False)", "call": "x, y"}
    file = declare(tmp_path / "both.py", "", env.partition("-")[0], both={**fields, "traits": ["exact"]})
    done = sweep("--env", env, "--operators", file, *at_most(600))
    assert (done.status, done.document["findings"]) == (0, []), done.out
    assert done.document["coverage"][0]["layouts"]["shared"]["passed"] > 5


@pytest.mark.extended
@pytest.mark.parametrize("op", CORRECT)
def test_neither_a_safe_write_nor_a_refusal_is_a_finding(swept, op):
    (coverage,) = [each for each in swept.document["coverage"] if each["op"] == op]
    assert [each["message"] for each in swept.document["findings"] if each["op"] == op] == []
    assert coverage["forms"].keys() == {"call", "in-place", "out"}
    assert "shared" in coverage["layouts"]
