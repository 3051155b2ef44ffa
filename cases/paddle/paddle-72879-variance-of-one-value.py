# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72879"
# op = "var"
# cause = { stage = "forward", shape = true }
# workaround = "Check that there are at least two values before taking an unbiased variance."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the variance is 0.0, but should be nan"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""The unbiased var of a single value divides by 1 instead of the documented N - 1, and so gives 0 instead of NaN."""

import numpy as np
import paddle


def spread(values, want, device):
    paddle.set_device(device)
    got = paddle.var(paddle.to_tensor(values), unbiased=True).item()
    assert np.isclose(got, want, equal_nan=True), f"the variance is {got}, but should be {want}"


def trigger(device):
    spread([3.0], np.nan, device)


def control(device):
    spread([3.0, 5.0], 2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
