import pytest

from tensorcase.commands.capture import faults
from tensorcase.model.recorded_call import RecordedArray, RecordedCall
from tensorcase.search import calls


def faults_of(shape, strides):
    x = RecordedArray("float32", shape, strides)
    return list(faults.candidates(calls.from_record(RecordedCall("torch", "torch", "neg", ["x"], [x]))))


def test_an_odd_stride_on_an_axis_of_size_1_is_the_first_suspect():
    first, *_ = faults_of((3, 1), (1, 3))
    assert (first.operand, first.aspect, first.control.operands["x"].strides) == ("x", "layout", None)


def test_a_change_of_shape_does_not_also_repair_an_odd_stride():
    resized = [each.control.operands["x"] for each in faults_of((3, 1), (1, 3)) if each.aspect == "shape"]
    assert ([3, 3], (1, 3)) in [(each.shape, each.strides) for each in resized]


@pytest.mark.parametrize(("shape", "strides"), [((3, 1), (1, 1)), ((1, 3), (3, 1)), ((0, 3), (1, 1)), ((3,), None)])
def test_the_layout_of_a_plain_operand_is_no_suspect(shape, strides):
    assert "layout" not in [each.aspect for each in faults_of(shape, strides)]
