# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/67223"
# op = "rsub"
# cause = { stage = "forward", dtype = "float64", scalar = true }
# kind = "bug"
# workaround = "Make the number a float64 tensor first."
# symptom = { outcome = "wrong-result", patterns = ["the differences are \\[0.0, -0.5\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""A Python float minus a float64 tensor is computed with the float rounded to float32."""

import numpy as np
import paddle


def elapsed(wrap, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    earlier = paddle.to_tensor(np.array([2.0**30, 2.0**30 + 0.5]))
    got = (wrap(2.0**30 + 0.75) - earlier).tolist()
    assert got == [0.75, 0.25], f"the differences are {got}"


def trigger(device):
    elapsed(float, device)


def control(device):
    elapsed(lambda number: paddle.to_tensor(np.array([number])), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
