# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/56280"
# op = "silu"
# workaround = "Compute x * F.sigmoid(x)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative at 0.0 is nan"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The second derivative of silu is NaN at 0."""

import math

import paddle
import paddle.nn.functional as F


def differentiate_twice(at, device):
    paddle.set_device(device)
    x = paddle.to_tensor([at], stop_gradient=False)
    (slope,) = paddle.grad(F.silu(x), x, create_graph=True)
    got = paddle.grad(slope, x)[0].item()
    gate = 1 / (1 + math.exp(-at))
    want = gate * (1 - gate) * (2 + at * (1 - 2 * gate))
    assert abs(got - want) < 1e-5, f"the second derivative at {at} is {got}, but should be {want}"


def trigger(device):
    differentiate_twice(0.0, device)


def control(device):
    differentiate_twice(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
