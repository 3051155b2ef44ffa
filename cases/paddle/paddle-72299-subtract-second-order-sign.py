# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72299"
# op = "subtract"
# workaround = "Expand the subtrahend to the full shape before subtracting."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the derivative is \\[\\[1.0, 1.0\\]\\]"] }
# observed.cpu = { reproduced = ["3.0.0"], ok = ["2.5.1", "2.6.2", "3.3.1"] }
# ///
"""The second-order gradient of subtract loses its minus sign when the subtrahend has fewer axes."""

import paddle


def differentiate(shape, device):
    paddle.set_device(device)
    subtrahend, incoming = paddle.ones(shape), paddle.ones([1, 2])
    subtrahend.stop_gradient = incoming.stop_gradient = False
    difference = paddle.subtract(paddle.zeros([1, 2]), subtrahend)
    (first,) = paddle.grad(difference, subtrahend, incoming, create_graph=True)  # which is -incoming
    got = paddle.grad(first.sum(), incoming)[0].tolist()
    assert got == [[-1, -1]], f"the derivative is {got}, but should be [[-1, -1]]"


def trigger(device):
    differentiate([2], device)


def control(device):
    differentiate([1, 2], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
