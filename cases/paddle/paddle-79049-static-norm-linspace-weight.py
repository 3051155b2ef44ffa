# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79049"
# op = "instance_norm"
# workaround = "Reshape the weight to [channels]."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["the shape of scale is \\[-1\\]"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], ok = ["2.5.1", "2.6.2"] }
# ///
"""Under to_static, linspace leaves its length unknown, and instance_norm refuses a weight of unknown length."""

import paddle
import paddle.nn.functional as F


def with_linspace(x):
    return F.instance_norm(x, weight=paddle.linspace(1, 2, 2), bias=paddle.zeros([2]))


def with_literal(x):
    return F.instance_norm(x, weight=paddle.to_tensor([1.0, 2.0]), bias=paddle.zeros([2]))


def normalise(function, device):
    paddle.set_device(device)
    result = paddle.jit.to_static(function, full_graph=True)(paddle.to_tensor([[[[0.0, 2.0]], [[0.0, 2.0]]]]))
    got = [round(value, 3) for value in result.flatten().tolist()]
    assert got == [-1, 1, -2, 2], f"the result is {got}, but should be [-1, 1, -2, 2]"


def trigger(device):
    normalise(with_linspace, device)


def control(device):
    normalise(with_literal, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
