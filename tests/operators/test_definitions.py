"""An operator that is one function: what is drawn from it, how each framework calls it, and its reference's source."""

import ast
import itertools
import math
from typing import Annotated, Literal

import numpy as np
import pytest

import helpers
from tensorcase.engine.spelling import OURS, Spelling
from tensorcase.frameworks.bindings import Binding, Bindings, Convention
from tensorcase.frameworks.emitter import NUMPY
from tensorcase.model import names, values
from tensorcase.model.cause import Condition
from tensorcase.operators import built_in, reference_source
from tensorcase.operators.binding import bind_family, bindings_of
from tensorcase.operators.choices import answering
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import real
from tensorcase.search import causes, expected, pairs, workarounds
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checks import make

HALF = 0.5
specify = Family()
DEFINED = [(framework, each) for each in built_in.operators() if each.reference for framework in each.spellings]
each_defined = pytest.mark.parametrize("framework", sorted({framework for framework, _ in DEFINED}))


def halved(x: Array, factor: float = HALF) -> Array:
    return x * factor * math.cos(0)


def first_of_each(x, axes):
    return x[(..., *axes)]


@specify.functional()
def scaled(
    x: Annotated[Array, lambda n, groups: real(n * groups)],
    bias: Annotated[Array, lambda x: real(*x.shape)] | None = None,
    groups: Annotated[int, one_of(2, 3)] = 1,
    reduction: Literal["none", "sum", "mean"] = "none",
    negated: bool = False,
    *,
    halves: bool = False,
) -> Array:
    terms: Array = (-x if negated else x) * groups + (0 if bias is None else bias)
    return getattr(np, reduction, np.array)(halved(terms) if halves else terms)


def bound(**binding):
    bindings = {"torch": Bindings("top", {"mine": {"scaled": Binding(**binding)}})}
    (operator,) = bind_family("mine", specify.specifications, bindings)
    return BoundOperator(operator, "torch")


def check(operator, **answers):
    return make(operator, answering(answers))


def call(operator, **answers):
    """The line that makes the call, and the options that are set before it."""
    spelling, program = Spelling(operator.description, NUMPY), check(operator, **answers).program
    return spelling.lines(program, [])[-1].removeprefix("result = "), spelling.options(program)


def by_reference(operator, program):
    spelling, program = Spelling(operator.description, NUMPY), program.widened()._replace(mode="numpy")
    given = {name: values.of(each, 0).cast(each.dtype).array for name, each in program.operands.items()}
    scope = spelling.namespace | {spelling.variable(k): v for k, v in (given | spelling.options(program)).items()}
    exec("\n".join(spelling.lines(program, [])), scope)
    return given, scope["result"]


def test_an_option_at_its_default_is_neither_stored_nor_passed():
    assert (check(bound()).program.parameters, call(bound())) == ({}, ("top.scaled(x)", {}))


def test_any_other_value_is_passed_by_keyword():
    assert call(bound(), groups=2, negated=True) == (
        "top.scaled(x, groups=groups, negated=negated)",
        {"groups": 2, "negated": True},
    )


def test_a_domain_may_depend_on_a_later_option_and_on_an_operands_shape():
    operands = check(bound(), n=5, groups=3, **{"bias.given": True}).program.operands
    assert [each.shape for each in operands.values()] == [(15,), (15,)]


def test_an_optional_operand_is_a_cause_and_leaving_it_out_a_workaround():
    given = check(bound(), **{"bias.given": True})
    assert causes.aspects(given)[Condition("parameter", "bias")].phrases == ["bias is given"]
    assert workarounds.between(given.program, check(bound()).program) == "Leave out bias."


def test_a_binding_may_use_another_keyword_or_a_whole_argument():
    operator = bound(keywords={"groups": "count", "negated": "sign=-1 if negated else 1"})
    assert call(operator, groups=2) == (
        "top.scaled(x, count=groups, sign=-1 if negated else 1)",
        {"groups": 2, "negated": False},
    )


def test_an_option_with_another_default_in_the_framework_is_always_passed():
    wanted = "top.scaled(x, reduction=reduction)", {"reduction": "none"}
    assert call(bound(defaults={"reduction": "mean"})) == wanted


def test_what_a_framework_lacks_is_not_drawn_and_its_reference_behaves_as_it_does():
    operator = bound(lacks="bias groups", fixed={"negated": True})
    usual = check(operator)
    assert [name for name, each in usual.questions.items() if each.kind == "parameter"] == ["reduction"]
    given, answer = by_reference(operator, usual.program)
    assert (call(operator)[0], answer.tolist()) == ("top.scaled(x)", (-given["x"]).tolist())


def test_a_value_that_a_framework_refuses_makes_no_check():
    operator = bound(refuses={"reduction": ["sum"]})
    assert (check(operator, reduction="sum"), bool(check(operator, reduction="mean"))) == (None, True)


def test_the_reference_follows_a_convention():
    operator = bound(conventions={"halves": Convention(True, "It halves.", "https://example.org/scaled")})
    given, answer = by_reference(operator, check(operator).program)
    assert answer.tolist() == (given["x"] / 2).tolist()


@pytest.mark.parametrize("slip", [{"lacks": "x"}, {"keywords": {"grops": "g"}}, {"conventions": {"groups": None}}])
def test_a_binding_that_names_the_wrong_thing_is_refused(slip):
    with pytest.raises(ValueError, match="torch's binding of scaled names"):
        bound(**slip)


def test_a_misspelt_name_in_a_domain_is_not_taken_for_a_size():
    def slip(x: Annotated[Array, lambda grops: real(grops)]): ...

    with pytest.raises(ValueError, match="slip, x: grops is no parameter"):
        Family().function()(slip)


def test_every_two_values_of_two_options_meet_in_fewer_calls_than_there_are_pairs():
    rows = list(pairs.of_options(bound()))
    levels = {"bias.given": [True], "groups": [2, 3], "reduction": ["sum", "mean"], "negated": [True]}
    wanted = {
        ((one, a), (other, b))
        for one, other in itertools.combinations(sorted(levels), 2)
        for a, b in itertools.product(levels[one], levels[other])
    }
    assert {pair for row in rows for pair in itertools.combinations(sorted(row.items()), 2)} == wanted
    assert len(rows) < len(wanted) / 2


def test_a_references_source_is_python_3_7_and_hides_no_name_of_a_script():
    for reference in {each.reference for _, each in DEFINED}:
        body = ast.parse(reference_source.of(reference), feature_version=(3, 7)).body
        defined = [each.name for each in body if isinstance(each, ast.FunctionDef)]
        assert [name for name in defined if OURS.fullmatch(name) or name in ("control", "trigger")] == []


def test_every_reference_compiles_on_the_oldest_python(launcher, tmp_path):
    sources = {reference_source.of(each.reference) for _, each in DEFINED} | {reference_source.of(first_of_each)}
    (tmp_path / "references.py").write_text("\n\n".join(["import numpy as np", *sources]))
    done = helpers.call(launcher(helpers.TORCH), tmp_path / "references.py")
    assert (done.status, done.err) == (0, "")


@each_defined
def test_each_reference_gives_an_answer_to_its_usual_call(framework):
    for operator in (BoundOperator(each, framework) for owner, each in DEFINED if owner == framework):
        program = check(operator).program
        if operator.description.reference:
            _, answer = by_reference(operator, program)
        else:
            answer = tuple(
                expected.answers(operator.operator.reference, operator.description.defaults, program).values()
            )
        first = answer[0] if isinstance(answer, tuple | list) else answer
        assert np.size(first), operator.name
        assert np.isfinite(first).all(), operator.name


def defined_bindings(framework):
    for family in {".".join(each.reference.__module__.split(".")[:4]) for _, each in DEFINED}:  # it may be a package
        for specification in __import__(family, fromlist=["SPECIFICATIONS"]).SPECIFICATIONS:
            binding = bindings_of(family.rpartition(".")[2], specification, built_in.bindings()).get(framework)
            if binding and specification.reference:
                yield specification, binding


@each_defined
def test_a_binding_passes_or_expressly_rejects_every_parameter(framework):
    for specification, binding in defined_bindings(framework):
        handled = {*names.used(binding.spelling), *binding.lacks.split(), *binding.fixed}
        assert {each.name for each in specification.parameters} - handled == set(), specification.name


@each_defined
def test_a_convention_says_what_the_framework_does_and_where_that_is_documented(framework):
    for specification, binding in defined_bindings(framework):
        for name, each in binding.conventions.items():
            assert (each.words[-1], each.link[:8]) == (".", "https://"), specification.name
            assert each.value != specification.settings[name], specification.name
