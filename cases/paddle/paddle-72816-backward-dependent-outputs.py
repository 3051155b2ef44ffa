# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72816"
# op = "backward"
# workaround = "Add the tensors up, and call backward on the sum."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "SystemError", patterns = ["Unable to find next node in the GradTensorHolder"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""autograd.backward fails on a list of tensors of which one was computed from another."""

import paddle


def differentiate(chained, device):
    paddle.set_device(device)
    x = paddle.to_tensor([1.0], stop_gradient=False)
    double = x * 2
    sixfold = double * 3 if chained else x * 6
    paddle.autograd.backward([sixfold, double])
    assert x.grad.item() == 8, f"the gradient is {x.grad.item()}, but should be 8"


def trigger(device):
    differentiate(True, device)


def control(device):
    differentiate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
