# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72116"
# op = "to"
# cause = { stage = "backward", parameter = "dtype" }
# kind = "bug"
# workaround = "Cast with astype instead of to."
# symptom = { outcome = "wrong-result", patterns = ["the gradient has the dtype paddle.float64"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""Tensor.to leaves its cast out of the backward graph, so a float32 tensor gets a float64 gradient."""

import sys

import paddle


def differentiate(method, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    if not hasattr(paddle.Tensor, method):
        sys.exit(77)
    x = paddle.to_tensor([3.0], stop_gradient=False)
    wide = getattr(x, method)("float64")
    (wide * wide).sum().backward()
    assert x.grad.dtype == paddle.float32, f"the gradient has the dtype {x.grad.dtype}"
    assert x.grad.item() == 6, f"the gradient is {x.grad.item()}"


def trigger(device):
    differentiate("to", device)


def control(device):
    differentiate("astype", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
