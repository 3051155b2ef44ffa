# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79748"
# op = "unfold"
# cause = { stage = "backward", parameter = "step" }
# kind = "bug"
# workaround = "Build the windows with paddle.stack of slices."
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[1.0, 1.0, 1.0, 1.0\\], but should be \\[1, 2, 2, 1\\]"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""The backward pass of unfold copies each window's gradient back, so overlapping windows overwrite instead of add."""

import sys

import paddle


def backward(step, want, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    if not hasattr(paddle.Tensor, "unfold"):
        sys.exit(77)
    values = paddle.to_tensor([1.0, 2.0, 3.0, 4.0], stop_gradient=False)
    values.unfold(0, 2, step).sum().backward()
    got = values.grad.tolist()
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    backward(1, [1, 2, 2, 1], device)


def control(device):
    backward(2, [1, 1, 1, 1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
