# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/73219"
# op = "divide"
# cause = { stage = "forward", dtype = "complex", nonfinite = true }
# workaround = "Divide the real and the imaginary part separately where the divisor is real."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the quotient is \\(nan"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""A complex number divided by infinity is NaN instead of 0."""

import numpy as np
import paddle


def divide(divisor, device):
    paddle.set_device(device)
    top, bottom = (paddle.to_tensor(np.array([each], "complex128")) for each in (2 + 6j, divisor))
    got = complex(paddle.divide(top, bottom).numpy()[0])
    want = complex(2 / divisor, 6 / divisor)
    assert got == want, f"the quotient is {got}, but should be {want}"


def trigger(device):
    divide(float("inf"), device)


def control(device):
    divide(4.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
