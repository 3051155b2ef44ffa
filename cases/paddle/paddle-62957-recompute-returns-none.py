# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/62957"
# op = "recompute"
# workaround = "Pass use_reentrant=False."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "OSError", patterns = ["AssertionError[\\s\\S]*recompute\\.py"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of recompute fails when the function returns None beside a tensor."""

import paddle
from paddle.distributed.fleet.utils import recompute


def differentiate(function, device):
    paddle.set_device(device)
    x = paddle.to_tensor([3.0], stop_gradient=False)
    recompute(function, x * 1, preserve_rng_state=False)[0].sum().backward()
    assert x.grad.item() == 2, f"the gradient is {x.grad.item()}, but should be 2"


def trigger(device):
    differentiate(lambda x: (x * 2, None), device)


def control(device):
    differentiate(lambda x: (x * 2, x * 5), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
