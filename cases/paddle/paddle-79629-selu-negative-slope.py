# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79629"
# op = "selu"
# cause = { stage = "backward", scale = true }
# workaround = "Compute scale * paddle.where(x > 0, x, alpha * (x.clip(max=0).exp() - 1))."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the slope at -20.0 is -"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""In float64, the gradient of selu is off by a constant 3e-8, which makes it negative from about -18 down."""

import math

import paddle
import paddle.nn.functional as F


def differentiate(at, device):
    paddle.set_device(device)
    x = paddle.to_tensor([at], dtype="float64", stop_gradient=False)
    F.selu(x).sum().backward()
    got, want = x.grad.item(), 1.7580993408 * math.exp(at)  # scale * alpha * exp(x)
    assert math.isclose(got, want, rel_tol=1e-3), f"the slope at {at} is {got}, but should be {want}"


def trigger(device):
    differentiate(-20.0, device)


def control(device):
    differentiate(-2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
