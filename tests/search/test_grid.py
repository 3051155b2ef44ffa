"""The grid is computed from an operator's specification, so that every two choices meet."""

import itertools

import pytest

from tensorcase.model.program import LONGEST, VERY_LONG
from tensorcase.operators.specification import Operator
from tensorcase.search import grid
from tensorcase.search.bound import BoundOperator

ARGUMENTS = "x=real(m, n), y=real(m, n), mode=pick('plain', 'odd', 'rare'), flag=pick(False, True)"
LEVELS = {
    "form": ["out", "in-place"],
    "mode": ["odd", "rare"],
    "flag": [True],
    "m": [0, 1, 67],
    "n": [0, 1, 67],
    "dtype": ["int64", "bfloat16", "float64"],
    "x.layout": ["stepped", "transposed"],
    "y.layout": ["stepped", "transposed", "expanded"],
    "y.values": ["zeros", "large"],
}


def bound(**fields):
    return BoundOperator(Operator("mine", ARGUMENTS, {"torch": "torch.mine(x, y, mode, flag)"}, **fields), "torch")


def checks(operator):
    return list(itertools.chain.from_iterable(grid.grid(operator)))


@pytest.fixture(scope="module")
def answers():
    return [each.answers for each in checks(bound())]


@pytest.mark.parametrize(("one", "other"), list(itertools.combinations(LEVELS, 2)))
def test_each_answer_to_one_question_meets_each_answer_to_another(answers, one, other):
    met = {(each.get(one), each.get(other)) for each in answers}
    wanted = set(itertools.product(LEVELS[one], LEVELS[other]))
    if "layout" in other and one in "mn":  # an axis with one entry or none has layouts of its own
        wanted = {(size, layout) for size, layout in wanted if size > 1}
    assert wanted - met == set()


def test_each_axis_of_a_built_in_operator_is_tried_past_the_range_of_float16_and_the_integers_of_float32():
    operator = bound(built_in=True)
    shapes = {each.program.operands["x"].shape for each in [*checks(operator), *grid.longest(operator)]}
    assert {(VERY_LONG, 2), (2, VERY_LONG), (LONGEST, 1), (1, LONGEST)} <= shapes


def test_a_users_operator_is_given_no_axis_so_long_that_it_could_take_all_the_memory():
    assert max(each.program.longest for each in [*checks(bound()), *grid.longest(bound())]) == 4099


def test_the_out_of_a_built_in_operator_may_need_resizing_and_a_users_does_not():
    shapes = [{each.program.out_shape for each in checks(bound(built_in=flag))} for flag in (True, False)]
    assert shapes == [{"", "empty", "larger"}, {""}]
