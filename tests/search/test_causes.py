"""One bug has one id, from whichever check it is first met."""

from contextlib import closing

import pytest

from declarations import declare
from helpers import SMALL_TORCH
from tensorcase.model.cause import names_of
from tensorcase.model.judgement import Trial
from tensorcase.operators.choices import answering
from tensorcase.runtime.selection import select
from tensorcase.runtime.session import Session
from tensorcase.search import findings
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import make
from tensorcase.search.shrinker import Shrinker
from tensorcase.search.sweep import operator_loader
from tensorcase.search.sweep.settings import Settings


def causes_from(starts, env, settings):
    """Each start must fail. Gives the causes that they shrink to, by id."""
    (target,) = select(print, envs=[env])
    ((operator,),) = settings.operators(target.framework).values()
    bound, found = BoundOperator(operator, target.framework), {}
    with closing(Session(target, "cpu", print)) as session:
        checker = Checker(session, None, 30, {bound.name: bound})
        operator_loader.load(checker)
        for start in starts:
            check = make(bound, answering(start))
            assert start.items() <= check.answers.items()
            (judgement,) = checker.run([Trial(check.program)], seconds=30)
            assert judgement.failures, start
            finding = findings.from_shrunk(Shrinker(checker, check, judgement.failures[0]).shrink())
            found[finding.id] = names_of(finding.cause)
    return list(found.values())


@pytest.mark.extended
def test_a_bool_out_whose_strides_are_ignored_has_one_cause_whatever_the_answer():
    """With distinct floats every answer is True, as a marker is."""
    stepped = {"form": "out", "out.layout": "stepped"}
    starts = [stepped, {**stepped, "x.values": "zeros", "y.values": "zeros"}, {**stepped, "dtype": "bool", "seed": 3}]
    assert causes_from(starts, "paddle-3.3.1", Settings(1, ops=["not_equal"])) == [["out", "out gapped"]]


@pytest.mark.parametrize(
    ("wrong", "starts", "cause"),
    [
        (
            "x.stride(1) == 2",
            [{"x.layout": "stepped"}, {"n": 1, "x.layout": "strided", "x.stride[-1]": 2}],
            "x gapped",
        ),
        (
            "x.stride(0) == 1 < x.stride(1)",
            [{"x.layout": "transposed"}, {"n": 1, "x.layout": "strided", "x.order": (-2, -1)}],
            "x permuted",
        ),
        ("x.stride(1) == 0", [{"x.layout": "expanded"}, {"n": 1, "x.layout": "unit-zero"}], "x repeated"),
    ],
)
def test_strides_have_the_cause_of_the_named_layout_that_they_match(tmp_path, wrong, starts, cause):
    file = declare(tmp_path / "mine.py", "", mine={"arguments": "x=real(m, n, grad=False)", "call": f"x + ({wrong})"})
    assert causes_from(starts, SMALL_TORCH, Settings(1, operators_file=str(file))) == [[cause]]
