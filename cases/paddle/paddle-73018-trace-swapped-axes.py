# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73018"
# op = "trace"
# cause = { stage = "forward", parameter = ["offset", "axis1", "axis2"] }
# workaround = "Give the axes in rising order, and negate the offset."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the trace is 2.0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""When axis1 comes after axis2, trace sums the diagonal at the opposite offset."""

import paddle


def sum_diagonal(offset, axes, device):
    paddle.set_device(device)
    got = paddle.trace(paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]), offset, *axes).item()
    assert got == 3, f"the trace is {got}, but should be 3"


def trigger(device):
    sum_diagonal(1, (1, 0), device)


def control(device):
    sum_diagonal(-1, (0, 1), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
