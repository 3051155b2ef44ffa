"""How much of the frameworks the specifications take in."""

from collections import defaultdict

import pytest

import undrawn
from helpers import NEWEST
from tensorcase.operators import built_in, counterparts
from tensorcase.operators.specification import short_name


@pytest.mark.extended
@pytest.mark.parametrize("framework", ["torch", "paddle"])
def test_nine_in_ten_parameters_of_the_newest_release_are_drawn(launcher, framework):
    operators = [each for each in built_in.operators() if framework in each.spellings]
    drawn, stated = undrawn.share(undrawn.parameters(launcher(NEWEST[framework]), framework, operators))
    assert drawn >= 0.9 * stated > 1500, "`python tests/support/undrawn.py` lists the others"


def test_nine_in_ten_operators_have_a_reference_for_every_signature():
    has_one = defaultdict(list)
    for each in built_in.operators():
        has_one[short_name(each.name)].append(bool(each.numpy))
    assert sum(map(all, has_one.values())) >= 0.9 * len(has_one)


@pytest.mark.parametrize(("frameworks", "least"), [(2, 350), (3, 150)])
def test_many_operators_have_one_specification_for_several_frameworks(frameworks, least):
    shared = {short_name(name) for name, group in counterparts.by_name().items() if len(group) >= frameworks}
    assert len(shared) >= least
