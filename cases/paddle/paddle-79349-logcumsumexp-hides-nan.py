# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79349"
# op = "logcumsumexp"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Check the input for NaN, or take log(cumsum(exp(x))) where the values are small."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the running totals are"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""logcumsumexp passes over a NaN, and returns finite totals from there on."""

import numpy as np
import paddle


def accumulate(middle, device):
    paddle.set_device(device)
    values = np.array([1.0, middle, 2.0], "float32")
    got = paddle.logcumsumexp(paddle.to_tensor(values), axis=0).numpy()
    want = np.log(np.cumsum(np.exp(values)))
    assert np.allclose(got, want, equal_nan=True), f"the running totals are {got}, but should be {want}"


def trigger(device):
    accumulate(float("nan"), device)


def control(device):
    accumulate(0.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
