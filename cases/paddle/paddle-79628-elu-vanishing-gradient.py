# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79628"
# op = "elu"
# cause = { stage = "backward", scale = true }
# workaround = "Write paddle.where(x > 0, x, paddle.exp(x.clip(max=0)) - 1)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward of elu adds alpha to the rounded result, so far below zero the gradient vanishes."""

import math

import paddle
import paddle.nn.functional as F


def differentiate(at, device):
    paddle.set_device(device)
    x = paddle.to_tensor([at], stop_gradient=False)
    F.elu(x).backward()
    got, want = x.grad.item(), math.exp(at)
    assert math.isclose(got, want, rel_tol=1e-4), f"the gradient is {got}, but should be {want}"


def trigger(device):
    differentiate(-20.0, device)


def control(device):
    differentiate(-2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
