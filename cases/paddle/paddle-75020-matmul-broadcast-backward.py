# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/75020"
# op = "matmul"
# cause = { stage = "backward", shape = true }
# workaround = "Unsqueeze the operand of three axes."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["Input dimension size should be equal to 2"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of matmul fails for an operand of three axes that is broadcast against one of four."""

import paddle


def project(shape, device):
    paddle.set_device(device)
    weights = paddle.ones(shape)
    weights.stop_gradient = False
    paddle.matmul(paddle.ones([2, 3, 2, 4]), weights).sum().backward()
    got = set(weights.grad.flatten().tolist())
    assert got == {4}, f"the gradient's values are {got}, but should all be 4"


def trigger(device):
    project([3, 4, 5], device)


def control(device):
    project([1, 3, 4, 5], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
