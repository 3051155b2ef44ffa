"""The sweep's own helpers, with no framework."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CHECKOUT
from tensorcase.envs.recipes import FRAMEWORKS
from tensorcase.errors import UsageError
from tensorcase.sweep import findings, known
from tensorcase.sweep.checks import Subject, make
from tensorcase.sweep.choices import answering
from tensorcase.sweep.operators import TRAITS
from tensorcase.sweep.settings import Settings
from tensorcase.worker.sweep import arrays, dtypes, layouts, operands
from tensorcase.worker.sweep.comparing import Leeway, compare

SHAPES = st.lists(st.integers(0, 5), max_size=4).map(tuple)
EVERY_FAMILY = frozenset(layouts.FAMILIES.values())


@given(SHAPES, st.data())
def test_a_layout_holds_its_values_inside_its_storage(shape, data):
    layout = data.draw(st.sampled_from(layouts.names(shape, EVERY_FAMILY)[1:]))
    operand = operands.make({"shape": shape, "dtype": "float32", "layout": layout}, 0)
    if operand.placement:
        strides, offset, size = operand.placement
        places = arrays.positions(shape, strides, offset)
        assert ((places >= 0) & (places < size)).all()
        assert (len(np.unique(places)) == places.size) or layouts.family(layout) == "repeated"
        np.testing.assert_array_equal(arrays.numpy_view(operand.storage(), shape, strides, offset), operand.values)


@given(st.integers(1, 64), st.integers(0, 100), st.sampled_from(dtypes.FLOATS))
def test_distinct_values_are_distinct_in_every_float_dtype_and_avoid_kinks(count, seed, dtype):
    values = operands.make({"shape": [count], "dtype": dtype}, seed).values
    assert len(np.unique(values)) == count
    assert (values % 0.5 != 0).all()


@pytest.mark.parametrize(
    ("got", "want", "leeway", "moved", "wrong"),
    [
        (np.float32([1.0001]), [1.0], Leeway("float32"), 0, False),
        (np.float32([1.01]), [1.0], Leeway("float32"), 0, True),
        (np.float32([1.01]), [1.0], Leeway("float16"), 0, False),
        (np.float32([1.01]), [1.0], Leeway("float32"), 0.01, False),
        (np.float32([np.nan]), [1.0], Leeway("float32"), 0, True),
        (np.float16([np.inf]), [1e6], Leeway("float16", separately=True), 0, False),
        (np.int64([2]), [2.5], Leeway(None), 0, True),
        (np.int64([2]), [2.5], Leeway(None, truncates=True), 0, False),
        (np.int8([-56]), [200.0], Leeway(None), 0, False),
        (np.int64([2**60]), np.longdouble([2**60]) + 1, Leeway(None, extreme=True), 0, True),
        (np.array([True]), [2.0], Leeway(None), 0, False),
        (np.float32([1, 1]), [1.0], Leeway("float32"), 0, True),
    ],
)
def test_a_difference_counts_only_beyond_rounding_and_convention(got, want, leeway, moved, wrong):
    with np.errstate(all="ignore"):
        assert bool(compare(got, np.asarray(want), leeway, lambda: np.full(got.size, moved)).problem) == wrong


@pytest.mark.parametrize(("framework", "least"), [("torch", 250), ("paddle", 200), ("jittor", 80), ("k2", 20)])
def test_every_catalogued_operator_makes_a_usual_check(framework, least):
    operators = Settings(1).operators(framework)
    signatures = [each for several in operators.values() for each in several]
    assert len(operators) >= least
    assert len({each.name for each in signatures}) == len(signatures)
    for each in signatures:
        assert set(each.traits) <= TRAITS.keys(), each.name
        check = make(Subject(each, framework), answering({})).check
        for described in check["operands"].values():
            assert list(operands.make(described, 0).values.shape) == described["shape"], each.name


def test_a_seed_repeats_its_round_and_another_seed_does_not():
    draw_round = runpy.run_path(str(CHECKOUT / "cases/properties/test_properties.py"))["draw_round"]
    subject = Subject(Settings(1).operators("torch")["conv2d"][0], "torch")

    def checks(seed):
        drafts = []
        draw_round(SimpleNamespace(submit=drafts.append), subject, seed)
        return [draft.check for draft in drafts]

    assert checks(1) == checks(1) != checks(2)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_recorded_findings_load_and_name_catalogued_operators(framework):
    names = {each.name for several in Settings(1).operators(framework).values() for each in several}
    recorded = [each.finding for each in known.load(known.path_for(framework, None))]
    assert {finding.op for finding in recorded} <= names
    assert len(set(map(findings.key, recorded))) == len(recorded) > 0


def test_a_damaged_file_of_findings_is_refused_by_line(tmp_path):
    (tmp_path / "known.jsonl").write_text('{"schema": 1}\n{"op": "add"')
    with pytest.raises(UsageError, match=r"known\.jsonl:2: not a known finding"):
        known.load(tmp_path / "known.jsonl")
