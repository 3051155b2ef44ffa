# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/60489"
# op = "equal"
# cause = { stage = "forward", scale = true }
# workaround = "Write paddle.logical_and(x <= y, x >= y)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["is True, but should be False"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""equal takes any two floats that are less than 1e-8 apart for the same, even where one is three times the other."""

import paddle


def compare(value, device):
    paddle.set_device(device)
    got = paddle.equal(paddle.to_tensor([value]), paddle.to_tensor([3 * value])).item()
    assert not got, f"{value} == 3 * {value} is {got}, but should be False"


def trigger(device):
    compare(2e-9, device)


def control(device):
    compare(2e-3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
