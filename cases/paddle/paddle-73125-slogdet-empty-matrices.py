# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73125"
# op = "slogdet"
# cause = { stage = "backward", empty = true }
# workaround = "Skip the call when the matrices have no rows."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""The backward pass of slogdet kills the process on a batch of matrices without rows."""

import paddle


def differentiate(size, device):
    paddle.set_device(device)
    matrices = paddle.ones([2, size, size])
    matrices.stop_gradient = False
    paddle.linalg.slogdet(matrices).sum().backward()
    got = list(matrices.grad.shape)
    assert got == [2, size, size], f"the gradient's shape is {got}, but should be {[2, size, size]}"


def trigger(device):
    differentiate(0, device)


def control(device):
    differentiate(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
