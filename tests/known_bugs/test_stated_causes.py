"""A case's header may give its cause as data, and an audit knows the case by it."""

import re

import pytest

from helpers import SYMPTOM, write_case
from tensorcase.commands.audit.known_match import has_cause
from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import reader
from tensorcase.model.cause import MIXED, SCALAR, SHAPE, names_of, of_dtype, of_layout, with_gaps
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Operand, Program

PERMUTED, GAPPED, HALF = of_layout("input", "permuted"), of_layout("input", "gapped"), of_dtype("half")


def stated(folder, cause):
    return reader.read(write_case(folder, fields=f"{SYMPTOM}\ncause = {cause}")).cause


def test_each_key_gives_a_condition(tmp_path):
    keys = "layout.x = ['gapped', 'permuted'], dtype = 'half', form = 'out', shared = 'y', parameter = ['dim', 'p']"
    cause = stated(tmp_path, f"{{ stage = 'backward', {keys}, long = true, empty = false }}")
    wanted = ["half", "long", "out", "parameter dim", "parameter p", "x gapped", "x permuted", "y shared"]
    assert (cause.stage, names_of(cause.conditions)) == ("backward", wanted)


@pytest.mark.parametrize(
    ("cause", "complaint"),
    [
        ("'x gapped'", "cause: is 'x gapped', but should be a table"),
        ("{ dtype = 'half' }", "cause.stage: is missing, and should be one of forward, backward"),
        ("{ stage = 'forward', form = 'inplace' }", "cause.form: is 'inplace', but should be one of in-place"),
        ("{ stage = 'gradient' }", "cause.stage: is 'gradient', but should be one of"),
        ("{ stage = 'forward', layouts.x = 'gapped' }", "cause.layouts: no such field. Did you mean layout?"),
        ("{ stage = 'forward', layout = 'gapped' }", 'cause.layout: should say whose layout it is, as in layout.x = "'),
        ("{ stage = 'forward', layout.x = 'sliced' }", "cause.layout.x: is 'sliced', but should be one of gapped"),
        ("{ stage = 'forward', dtype = 'fp16' }", "cause.dtype: is 'fp16', but should be one of"),
        ("{ stage = 'forward', parameter = true }", "cause.parameter: holds True, but should hold strings"),
        ("{ stage = 'forward', long = 'x' }", "cause.long: is 'x', but should be true or false"),
    ],
)
def test_a_malformed_cause_is_refused_with_its_line_and_field(tmp_path, cause, complaint):
    with pytest.raises(UsageError, match=re.escape(f"case.py:6: {complaint}")):
        stated(tmp_path, cause)


def matches(folder, keys, needed, *, also=(), dtype="float32", target="result"):
    """Whether a case with these keys is a failure that needs `needed`, in a call that meets `also` too."""
    program = Program("op", {"input": Operand((2, 3), dtype), "weight": Operand((3,), dtype)})
    failure = Failure("contiguous", target, "wrong-result", None, "")
    finding = Finding("", "", "op", "", "", "", "", frozenset(needed), failure, program, None)
    return has_cause(stated(folder, f"{{ stage = 'forward', {keys} }}"), finding, program, with_gaps({*needed, *also}))


@pytest.mark.parametrize(
    ("keys", "needed", "call"),
    [
        ("layout.x = 'permuted'", [PERMUTED], {}),
        ("layout.input = 'permuted', parameter = 'dim'", [PERMUTED, SHAPE], {"also": [HALF]}),
        ("layout.x = 'permuted'", [GAPPED], {"also": [PERMUTED]}),
        ("dtype = 'float16', values = true", [HALF], {"dtype": "float16"}),
        ("dtype = 'half', scalar = true", [HALF], {"dtype": "bfloat16", "also": [SCALAR]}),
        ("dtype = 'integer', mixed = true", [MIXED], {"dtype": "int64", "also": [of_dtype("integer")]}),
    ],
)
def test_a_failure_that_needs_what_a_case_needs_is_that_case(tmp_path, keys, needed, call):
    assert matches(tmp_path, keys, needed, **call)


@pytest.mark.parametrize(
    ("keys", "needed", "call"),
    [
        ("layout.x = 'permuted'", [PERMUTED], {"target": "input.grad"}),
        ("layout.x = 'permuted'", [GAPPED], {}),
        ("layout.x = 'gapped'", [PERMUTED], {}),
        ("layout.weight = 'permuted'", [PERMUTED], {"also": [of_layout("weight", "permuted")]}),
        ("layout.x = 'permuted'", [PERMUTED, HALF], {"dtype": "float16"}),
        ("layout.x = 'permuted', dtype = 'half'", [HALF], {"dtype": "float16", "also": [PERMUTED]}),
        ("layout.x = 'permuted', form = 'in-place'", [PERMUTED], {}),
        ("dtype = 'float16'", [HALF], {"dtype": "bfloat16"}),
        ("parameter = 'step'", [], {}),
    ],
)
def test_any_other_failure_is_not(tmp_path, keys, needed, call):
    assert not matches(tmp_path, keys, needed, **call)
