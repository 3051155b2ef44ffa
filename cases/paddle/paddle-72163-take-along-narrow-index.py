# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/72163"
# op = "take_along_axis"
# cause = { stage = "forward", shape = true, parameter = "broadcast" }
# workaround = "Slice the input down to the size of the indices on the other axes."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the selection is"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""Without broadcasting, take_along_axis reads the wrong elements when the indices are narrower than the input."""

import numpy as np
import paddle


def take(width, device):
    paddle.set_device(device)
    values = np.arange(4 * width).reshape(2, 2, width)
    index = paddle.zeros([1, 2, 2], "int64")
    got = paddle.take_along_axis(paddle.to_tensor(values), index, axis=0, broadcast=False).tolist()
    want = values[:1, :, :2].tolist()
    assert got == want, f"the selection is {got}, but should be {want}"


def trigger(device):
    take(3, device)


def control(device):
    take(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
