"""`tensorcase compare` with two programs: right ports agree however they are written, and each mistake is named."""

import pytest

from comparing import compare, places
from helpers import CHECKOUT, NEWEST, SMALL_PADDLE, SMALL_TORCH, extended

COMPARED, PORTS = CHECKOUT / "tests/commands/compared", CHECKOUT / "benchmarks/inside/ports"
SIDES = "--env", SMALL_TORCH, "--env", SMALL_PADDLE
MENDS = {
    "momentum=0.1": "momentum=0.9",
    "AvgPool2D(3, 2, 1)": "AvgPool2D(3, 2, 1, exclusive=False)",
    "images, labels =": "net.head.weight.set_value(net.head.weight.numpy().T.copy())\nimages, labels =",
}


def changed(path, changes, folder):
    source = path.read_text()
    for old, new in changes.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    (folder / path.name).write_text(source)
    return folder / path.name


def ops(done):
    return [each["op"] for each in done.document["differences"]]


def test_three_mistakes_are_named_in_one_run_each_with_its_cause():
    done = compare(COMPARED / "original.py", COMPARED / "port.py", *SIDES)
    momentum, padding, weight = (each["message"] for each in done.document["differences"])
    assert (done.status, ops(done)) == (1, ["batch_norm", "avg_pool2d", "linear"])
    assert "The momentum is the share of the old statistics" in momentum
    assert "exclusive=True" in padding
    assert "needs transposing" in weight
    assert places(done.document["differences"][2]) == ["return self.head(x.mean((2, 3)))"] * 2


@pytest.mark.extended
def test_the_mended_port_agrees_as_either_side_whichever_option_names_it(tmp_path, launcher):
    port = changed(COMPARED / "port.py", MENDS, tmp_path)
    forwards = compare(COMPARED / "original.py", port, *SIDES)
    backwards = compare(port, COMPARED / "original.py", "--python", launcher(SMALL_PADDLE), "--env", SMALL_TORCH)
    assert (forwards.status, backwards.status) == (0, 0), forwards.out + backwards.out


@pytest.mark.extended
@pytest.mark.parametrize(
    ("changes", "op", "words"),
    [
        ({"nn.functional.relu(": "nn.functional.silu("}, "relu", "calls silu"),
        ({"x.mean((2, 3))": "x.sum((2, 3)) / 9"}, "mean", "calls sum"),
        (
            {
                "nn.Linear(6, 6)": "nn.Linear(6, 6, bias_attr=False)",
                ", net.head.bias)": ")",
                "images, labels =": "source.randn(6)\nimages, labels =",
            },
            "linear",
            "bias",
        ),
        ({"x.mean((2, 3))": "x.detach().mean((2, 3))"}, "batch_norm", "zero or missing"),
        ({"x.mean((2, 3))": "nn.LayerNorm(6)(x.mean((2, 3)))"}, "layer_norm", "only paddle-2.6.2 calls"),
        (
            {
                "net.head.weight, net.head.bias)": "net.head.weight)",
                "images, labels =": "source.randn(6)\nimages, labels =",
            },
            "linear",
            "load the same weights",
        ),
    ],
    ids=["another activation", "written out wrongly", "no bias", "detached", "an extra layer", "a weight not loaded"],
)
def test_a_mistake_is_the_only_difference(tmp_path, changes, op, words):
    port = changed(changed(COMPARED / "port.py", MENDS, tmp_path), changes, tmp_path)
    done = compare(COMPARED / "original.py", port, *SIDES)
    assert ops(done) == [op], done.out
    assert words in done.document["differences"][0]["message"]


@pytest.mark.parametrize(
    ("model", "framework"),
    [extended("resnet", "paddle"), extended("transformer", "paddle"), extended("transformer", "jittor")],
)
def test_a_right_port_with_its_own_weights_and_dropout_agrees(model, framework):
    scripts = PORTS / f"{model}_torch.py", PORTS / f"{model}_{framework}.py"
    done = compare(*scripts, "--env", NEWEST["torch"], "--env", NEWEST[framework])
    assert done.status == 0, done.out
    assert done.document["share_compared"] > 0.9


@pytest.mark.extended
def test_torchs_packed_attention_is_given_the_weights_of_three_layers():
    scripts = PORTS / "transformer_paddle.py", PORTS / "transformer_torch.py"
    done = compare(*scripts, "--env", NEWEST["paddle"], "--env", NEWEST["torch"])
    assert done.status == 0, done.out


@pytest.mark.extended
def test_mistakes_in_a_transformer_are_named_in_order(tmp_path):
    mistakes = {
        "nn.LayerNorm(WIDTH, epsilon=1e-6)": "nn.LayerNorm(WIDTH)",
        "(WIDTH // HEADS) ** -0.5": "WIDTH**-0.5",
        "self.norm2(x)))": "self.norm2(x)), approximate=True)",
        "48, dropout=0.1": "48, dropout=0.1, attn_dropout=0.3",
        "weight_decay=0.05, ": "",
    }
    port = changed(PORTS / "transformer_paddle.py", mistakes, tmp_path)
    done = compare(PORTS / "transformer_torch.py", port, "--env", NEWEST["torch"], "--env", NEWEST["paddle"])
    assert ops(done) == ["layer_norm", "mul", "gelu", "multi_head_attention_forward", "AdamW"], done.out


TWO_MODELS = """
import numpy as np, {framework}
from {framework} import nn
maker, critic = nn.Linear(3, 4), nn.Linear(4, 1)
optimizers = [{optimizer} for model in (critic, maker)]
for step in range(3):
    made = maker({tensor}(np.random.rand(5, 3).astype("float32"))).tanh()
    for optimizer, seen in zip(optimizers, (made.detach(), {seen})):
        {before}
        critic(seen).square().mean().backward()
        optimizer.step()
        {after}
"""
IN_TORCH = {"framework": "torch", "optimizer": "torch.optim.Adam(model.parameters())", "tensor": "torch.tensor"}
IN_PADDLE = {"framework": "paddle", "optimizer": "paddle.optimizer.Adam(parameters=model.parameters())"}


@pytest.mark.extended
@pytest.mark.parametrize(
    ("seen", "clearing", "words"),
    [
        ("made", "[each.clear_grad() for each in optimizers]", "The sides agree"),
        ("made.detach()", "[each.clear_grad() for each in optimizers]", "zero or missing"),
        ("made", "optimizer.clear_grad()", "cleared on torch-1.12.1, but added to on paddle-2.6.2"),
    ],
    ids=["cleared at another time", "detached", "not cleared"],
)
def test_a_gradient_matters_only_if_a_step_uses_it(tmp_path, seen, clearing, words):
    (tmp_path / "a.py").write_text(TWO_MODELS.format(**IN_TORCH, seen="made", before="optimizer.zero_grad()", after=""))
    ported = TWO_MODELS.format(**IN_PADDLE, tensor="paddle.to_tensor", seen=seen, before="", after=clearing)
    (tmp_path / "b.py").write_text(ported)
    done = compare("a.py", "b.py", *SIDES, cwd=tmp_path)
    assert words in " ".join(done.out.split()), done.out


@pytest.mark.extended
@pytest.mark.parametrize(("rate", "status"), [(0.1, 0), (0.2, 1)])
@pytest.mark.parametrize("order", [1, -1])
def test_an_update_by_hand_is_held_to_an_optimizers(tmp_path, rate, status, order):
    loop = "import torch\nmodel = torch.nn.Linear(3, 2)\n{}\nfor _ in range(3):\n    model.zero_grad()\n"
    loop += "    model(torch.randn(4, 3)).square().sum().backward()\n    {}"
    (tmp_path / "a.py").write_text(
        loop.format("optimizer = torch.optim.SGD(model.parameters(), 0.1)", "optimizer.step()")
    )
    (tmp_path / "b.py").write_text(loop.format("", f"[p.data.add_(p.grad, alpha=-{rate}) for p in model.parameters()]"))
    done = compare(*["a.py", "b.py"][::order], "--env", SMALL_TORCH, "--env", SMALL_TORCH, cwd=tmp_path)
    assert done.status == status, done.out


@pytest.mark.extended
def test_a_port_that_still_drops_in_evaluation_differs(tmp_path):
    program = "import {0}\nmodel = {0}.nn.Sequential({0}.nn.Linear(4, 4), {0}.nn.Dropout(0.3))\n{1}\n"
    program += "model({0}.randn([5, 4]))"
    (tmp_path / "a.py").write_text(program.format("torch", "model.eval()"))
    (tmp_path / "b.py").write_text(program.format("paddle", ""))
    assert ops(compare("a.py", "b.py", *SIDES, cwd=tmp_path)) == ["dropout"]
