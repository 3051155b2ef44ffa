"""The sweep's own helpers, with no framework."""

import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CHECKOUT
from tensorcase.errors import UsageError
from tensorcase.known_bugs.findings import store
from tensorcase.model import dtypes, values
from tensorcase.model.program import Operand, Program
from tensorcase.operators.choices import answering
from tensorcase.operators.definition import Family
from tensorcase.operators.specification import Operator
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.search import workarounds
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import make
from tensorcase.search.strategies import checks
from tensorcase.search.sweep.settings import Settings

CONVOLUTION = BoundOperator(Settings(1).operators("torch")["conv2d"][0], "torch")


@given(checks(CONVOLUTION))
def test_a_program_and_its_references_go_to_json_and_back(check):
    for program in check.program, check.program.widened():
        stored = json.dumps(program.to_json())
        again = Program.from_json(json.loads(stored))
        assert (again.operands, json.dumps(again.to_json())) == (program.operands, stored)


@given(st.integers(1, 64), st.integers(0, 100), st.sampled_from(dtypes.FLOATS))
def test_distinct_values_are_distinct_in_every_float_dtype_and_avoid_kinks(count, seed, dtype):
    made = values.of(Operand((count,), dtype), seed).array
    assert len(np.unique(made)) == count
    assert (made % 0.5 != 0).all()


@pytest.mark.parametrize(("framework", "least"), [("torch", 250), ("paddle", 200), ("jittor", 80), ("k2", 20)])
def test_every_catalogued_operator_makes_a_usual_check(framework, least):
    operators = Settings(1).operators(framework)
    signatures = [each for several in operators.values() for each in several]
    assert len(operators) >= least
    assert len({each.name for each in signatures}) == len(signatures)
    for each in signatures:
        for operand in make(BoundOperator(each, framework), answering({})).program.operands.values():
            assert values.of(operand, 0).array.shape == operand.shape, each.name


@pytest.mark.parametrize("slip", [{"traits": ["exakt"]}, {"dtypes": ["float"]}, {"aka": {"padle": "g"}}])
def test_a_catalogue_entry_with_a_slip_is_refused_as_it_is_loaded(slip):
    with pytest.raises(ValueError, match="the operator f has"):
        Operator("f", "x=real(n)", {"torch": "x"}, **slip)


def test_a_specification_with_a_misspelt_field_is_refused_as_it_is_loaded():
    def constant() -> int: ...

    with pytest.raises(TypeError, match="precison"):
        Family().function(precison=0.1)(constant)


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        (
            {"x.layout": "stepped", "gradient.layout": "expanded"},
            "Use a contiguous copy of x and the incoming gradient.",
        ),
        ({"dtype": "float16"}, "Cast x and y to float32."),
        ({"y.dtype": "python-int"}, "Pass y as a tensor of float32."),
        ({"form": "out"}, "Use the plain call, not the out form."),
        ({"x.values": "nonfinite"}, "Keep NaN or infinity out of x."),
        ({"y.grad": False}, "Let y need a gradient."),
        ({"n": 0, "k": 2}, "Avoid an empty x, and pass k=1, not 2."),
    ],
)
def test_a_workaround_says_how_the_control_differs(answers, told):
    entry = Operator(
        "f", "x=real(n), y=real(1, scalar=True), k=pick(1, 2)", {"torch": "torch.f(x, y, k)"}, built_in=True
    )
    trigger, control = (make(BoundOperator(entry, "torch"), answering(each)).program for each in (answers, {}))
    assert workarounds.between(trigger, control) == told


def test_a_workaround_names_no_parameter_that_its_script_lacks():
    entry = Operator("f", "k=pick(1, 2), x=real(k)", {"torch": "torch.f(x)"}, built_in=True)
    trigger, control = (make(BoundOperator(entry, "torch"), answering({"k": k})).program for k in (1, 2))
    assert workarounds.between(trigger, control, "\n    x = 1") == "Give x the shape (2,)."
    assert workarounds.between(trigger, control, "\n    k = 1").endswith("pass k=2, not 1.")


def test_a_seed_repeats_its_round_and_another_seed_does_not():
    draw_round = runpy.run_path(str(CHECKOUT / "cases/properties/test_properties.py"))["draw_round"]

    def checks(seed):
        drawn = []
        draw_round(SimpleNamespace(submit=drawn.append), CONVOLUTION, 30, seed)
        return [check.program for check in drawn]

    assert checks(1) == checks(1) != checks(2)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_recorded_findings_load_and_name_catalogued_operators(framework):
    names = {each.name for several in Settings(1).operators(framework).values() for each in several}
    recorded = [each.finding for each in store.load(store.path_for(framework, None))]
    assert {finding.op for finding in recorded} <= names
    assert len({finding.id for finding in recorded}) == len(recorded) > 0


def test_a_damaged_file_of_findings_is_refused_by_line(tmp_path):
    (tmp_path / "known.jsonl").write_text('{"schema": 1}\n{"op": "add"')
    with pytest.raises(UsageError, match=r"known\.jsonl:2: not a known finding"):
        store.load(tmp_path / "known.jsonl")
