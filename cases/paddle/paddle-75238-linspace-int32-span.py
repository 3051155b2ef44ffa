# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/75238"
# op = "linspace"
# cause = { stage = "forward", dtype = "int32", scale = true }
# workaround = "Make the points in int64, and cast them."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the points are"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""linspace subtracts its ends in int32, so the step overflows although every point fits."""

import paddle


def spread(dtype, device):
    paddle.set_device(device)
    got = paddle.linspace(-(2**30), 2**30, 5, dtype).tolist()
    want = [step * 2**29 for step in range(-2, 3)]
    assert got == want, f"the points are {got}, but should be {want}"


def trigger(device):
    spread("int32", device)


def control(device):
    spread("int64", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
