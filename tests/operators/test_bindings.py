"""The families' specifications and the frameworks' bindings fit each other, and a binding needs to say little."""

import importlib
import pkgutil
import re
from collections import Counter
from pathlib import Path

import pytest

from tensorcase import frameworks
from tensorcase.frameworks.bindings import Binding, Bindings, renamed, usual
from tensorcase.operators import built_in, families
from tensorcase.operators.binding import bind_family

MODULES = {
    each.name: importlib.import_module(f"{families.__name__}.{each.name}")
    for each in pkgutil.iter_modules(families.__path__)
}
SPECIFIED = [(name, each.name) for name, family in MODULES.items() for each in getattr(family, "SPECIFICATIONS", ())]


def bound(framework):
    return {(family, name) for family, table in built_in.bindings()[framework].tables.items() for name in table}


def operators(family, **tables):
    given = {framework: Bindings("top", {family: table}, functional="net") for framework, table in tables.items()}
    return list(bind_family(family, MODULES[family].SPECIFICATIONS, given))


def test_a_family_specifies_each_name_once():
    assert len(set(SPECIFIED)) == len(SPECIFIED)


@pytest.mark.parametrize("framework", frameworks.NAMES)
def test_every_binding_has_a_specification(framework):
    assert bound(framework) - set(SPECIFIED) == set()


def test_every_specification_has_a_binding():
    assert set(SPECIFIED).difference(*map(bound, frameworks.NAMES)) == set()


@pytest.mark.parametrize("framework", frameworks.NAMES)
def test_every_binding_is_among_the_built_in_operators(framework):
    spelt = {each.name for each in built_in.operators() if framework in each.spellings}
    # A module is named after its constructor.
    assert {name for family, name in bound(framework) if family != "modules"} <= spelt


@pytest.mark.parametrize("family", MODULES)
def test_a_family_names_no_framework(family):
    source = Path(MODULES[family].__file__).read_text()
    assert re.findall(rf"\b(?:{'|'.join(frameworks.NAMES)})\b", source, re.IGNORECASE) == []


@pytest.mark.parametrize(
    ("family", "name", "spelling"),
    [
        ("binary", "mul", "top.mul(x, y)"),
        ("linalg", "inv", "top.linalg.inv(x)"),
        ("activations", "relu", "net.relu(x)"),
        ("shapes", "expand_as", "x.expand_as(y)"),
        ("indexing", "getitem/mask", "x[m]"),
    ],
)
def test_a_usual_call_gets_the_prefix_of_its_kind(family, name, spelling):
    (operator,) = operators(family, torch=usual(name))
    assert (operator.name, operator.spellings, operator.aka) == (name, {"torch": spelling}, {})


def test_a_renamed_operator_is_called_and_listed_by_that_name():
    usually, otherwise = operators("linalg", torch=usual("inv"), paddle=renamed(inv="inverse"))
    assert usually.spellings | otherwise.spellings == {"torch": "top.linalg.inv(x)", "paddle": "top.linalg.inverse(x)"}
    assert (usually.named_for("torch").name, otherwise.named_for("paddle").name) == ("inv", "inverse")


def test_a_binding_keeps_its_setup_and_forms_from_other_frameworks():
    own = Binding("times(x, y)", setup="times = prod", forms={"swapped": "times(y, x)"})
    usually, apart = operators("binary", torch=usual("mul"), paddle={"mul": own})
    assert (apart.spellings, apart.setup) == ({"paddle": "times(x, y)"}, "times = prod")
    assert (usually.spellings, usually.setup) == ({"torch": "top.mul(x, y)"}, "")
    assert (list(apart.forms), list(usually.forms)) == (["operator", "swapped"], ["operator"])


def test_every_family_is_listed():
    assert {name for name, _ in SPECIFIED} <= set(built_in.FAMILIES)


def test_no_framework_has_two_signatures_of_one_name():
    named = [(name, each.named_for(name).name) for each in built_in.operators() for name in each.spellings]
    assert [each for each, count in Counter(named).items() if count > 1] == []
