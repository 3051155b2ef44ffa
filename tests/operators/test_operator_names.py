"""`--op` of `sweep` and of `list` takes any framework's name for an operator."""

import pytest

import tensorcase as api
from helpers import MINE, tensorcase
from tensorcase.errors import UsageError
from tensorcase.search.sweep.settings import Settings


def ids(op):
    return [bug.id for bug in api.bugs(op=op)]


@pytest.mark.parametrize(
    ("name", "framework", "chosen"),
    [
        ("F.instance_norm", "torch", "instance_norm"),
        ("torch.nn.functional.instance_norm", "paddle", "instance_norm"),
        ("clip", "torch", "clamp"),
        ("torch.clamp", "paddle", "clip"),
        ("torch.Tensor.add_", "torch", "add"),
        ("aten::add", "torch", "add"),
        ("torch.ops.aten.add.Tensor", "torch", "add"),
        ("Tensor.__getitem__", "torch", "getitem"),
        ("F.unfold", "torch", "im2col"),
        ("Tensor.unfold", "torch", "unfold"),
        ("equal", "torch", "equal"),
        ("paddle.equal", "torch", "eq"),
        ("torch.abs", "torch", "abs"),
        ("paddle.sparse.abs", "paddle", "sparse.abs"),
        ("conv2d", "torch", "conv2d"),
        ("nn.Conv2d", "torch", "Conv2d"),
        ("nn.MaxPool2d", "torch", "max_pool2d"),
        ("multigammaln", "paddle", "mvlgamma"),
        ("jt.negative", "jittor", "neg"),
        ("k2.RaggedTensor.sum", "k2", "ragged_sum"),
    ],
)
def test_a_sweep_takes_any_name_of_an_operator(name, framework, chosen):
    settings = Settings(1, ops=[name])
    settings.check({framework})
    assert list(settings.operators(framework)) == [chosen]


def test_a_declared_operator_is_chosen_by_a_qualified_name(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    settings = Settings(1, ops=["kernels.mine"], operators_file=str(tmp_path / "mine.py"))
    assert list(settings.operators("torch")) == ["mine"]


@pytest.mark.parametrize("name", ["F.instance_nrom", "k2.RaggedTensor.tolists", "torch.", ".", ""])
def test_a_sweep_refuses_an_unknown_name(name):
    with pytest.raises(UsageError, match="torch has no such operator"):
        Settings(1, ops=[name]).check({"torch"})


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("F.instance_norm", "instance_norm"),
        ("torch.nn.functional.instance_norm", "instance_norm"),
        ("paddle.clip", "clamp"),
        ("aten::median", "median"),
        ("torch.nn.init.orthogonal_", "orthogonal"),  # only a case has it
    ],
)
def test_list_finds_the_same_bugs_under_each_name(name, plain):
    assert ids(name) == ids(plain) != []


def test_list_finds_an_operator_in_each_framework_under_its_own_name():
    assert {("torch", "clamp"), ("paddle", "clip")} <= {(bug.framework, bug.op) for bug in api.bugs(op="clamp")}


def test_list_says_that_it_does_not_know_a_name():
    done = tensorcase("list", "--op", "F.instance_nrom")
    assert "knows an operator F.instance_nrom. Nearest: instance_norm" in done.out
