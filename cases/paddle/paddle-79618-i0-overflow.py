# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79618"
# op = "i0"
# cause = { stage = "forward", scale = true }
# workaround = "Compute i0e(x) * exp(abs(x) / 2) * exp(abs(x) / 2)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["i0 of 711.0 is inf,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""i0 overflows as soon as exp of its input does, although the result still fits in float64."""

import math

import paddle


def evaluate(value, device):
    paddle.set_device(device)
    got = paddle.i0(paddle.to_tensor([value], dtype="float64")).item()
    want = math.exp(value - math.log(2 * math.pi * value) / 2) * (1 + 1 / (8 * value))  # the asymptotic series
    assert math.isclose(got, want, rel_tol=1e-5), f"i0 of {value} is {got}, but should be {want}"


def trigger(device):
    evaluate(711.0, device)


def control(device):
    evaluate(700.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
