# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/69053"
# op = "matrix_exp"
# cause = { stage = "forward", values = true }
# workaround = "Compute in float64, and cast the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the corner is"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], unsupported = ["2.5.1", "2.6.2"] }
# ///
"""matrix_exp rounds its number of squarings down instead of up, and is off by a percent in float32 at some norms."""

import math

import paddle


def exponentiate(rate, device):
    paddle.set_device(device)
    got = paddle.linalg.matrix_exp(paddle.to_tensor([[rate, 0.0], [0.0, 1.0]])).tolist()[0][0]
    assert math.isclose(got, math.exp(rate), rel_tol=1e-4), f"the corner is {got}, but should be {math.exp(rate)}"


def trigger(device):
    exponentiate(7.75, device)


def control(device):
    exponentiate(8.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
