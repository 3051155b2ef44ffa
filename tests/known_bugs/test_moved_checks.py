"""A stored check still makes the same call after its operator has changed its name or its parameters."""

import json

import pytest

from helpers import CHECKOUT
from tensorcase import frameworks
from tensorcase.known_bugs.findings import moves, store
from tensorcase.model.cause import names_of
from tensorcase.search.sweep.settings import Settings

RELEASED = CHECKOUT / "tests/released"


def signatures(framework):
    return {each.name: each for several in Settings(1).operators(framework).values() for each in several}


def stored(path, op, cause=(), **parameters):
    """A released finding, as if it were of this operator."""
    schema, line = (RELEASED / "mine.findings.jsonl").read_text().splitlines()
    fields = json.loads(line) | {"op": op, "cause": list(cause), "control": None}
    fields["check"] |= {"op": op, "parameters": parameters}
    path.write_text(f"{schema}\n{json.dumps(fields)}\n")
    (known,) = store.load(path)
    return known.finding


def test_a_constant_of_the_old_spelling_becomes_an_option(tmp_path):
    finding = stored(tmp_path / "torch.jsonl", "leaky_relu")
    assert (finding.check.parameters, finding.cause) == ({"negative_slope": 0.25}, frozenset())


def test_a_signature_that_was_merged_keeps_its_id_and_stands_for_no_more_than_it_did(tmp_path):
    finding, unmoved = (stored(tmp_path / name, "gelu/tanh") for name in ("torch.jsonl", "mine.findings.jsonl"))
    assert (finding.op, finding.check.op, names_of(finding.cause)) == ("gelu", "gelu", ["parameter approximate"])
    assert (finding.id, finding.group) == (unmoved.id, unmoved.group)


def test_a_renamed_option_is_renamed_in_the_cause_too(tmp_path):
    finding = stored(tmp_path / "torch.jsonl", "avg_pool2d", ["parameter ceil"], kernel=2, stride=1, ceil=True)
    assert (finding.check.parameters["ceil_mode"], names_of(finding.cause)) == (True, ["parameter ceil_mode"])


def test_a_users_own_operator_of_the_same_name_is_left_alone(tmp_path):
    assert stored(tmp_path / "torch.findings.jsonl", "leaky_relu").check.parameters == {}


@pytest.mark.parametrize("framework", frameworks.NAMES)
def test_a_move_names_only_parameters_that_its_operator_has(framework):
    known = signatures(framework)
    for op, keywords in map(moves.parts, moves.table(framework).values()):
        assert op not in known or keywords.keys() <= {each.name for each in known[op].parameters}, op


@pytest.mark.parametrize("framework", frameworks.NAMES)
def test_every_recorded_and_released_check_gives_all_that_its_operator_requires(framework):
    known = signatures(framework)
    for path in store.path_for(framework, None), *RELEASED.glob(f"*/{framework}.jsonl"):
        for finding in (finding for each in store.load(path) for finding in (each.finding, *each.variants)):
            operator, check = known[finding.op], finding.check
            required = {each.name for each in operator.parameters} - operator.defaults.keys()
            assert not operator.reference or required <= {*check.operands, *check.parameters}, finding.id
