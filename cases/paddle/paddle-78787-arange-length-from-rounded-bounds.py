# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/78787"
# op = "arange"
# cause = { stage = "forward", dtype = "float32", scale = true }
# workaround = "Make the range in int64, and cast it."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the length is 0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""arange rounds its bounds to the result's dtype before it counts the elements, so a range can come out empty."""

import paddle


def count(dtype, device):
    paddle.set_device(device)
    got = paddle.arange(10**8, 10**8 + 3, dtype=dtype).shape[0]
    assert got == 3, f"the length is {got}, but should be 3"


def trigger(device):
    count("float32", device)


def control(device):
    count("float64", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
