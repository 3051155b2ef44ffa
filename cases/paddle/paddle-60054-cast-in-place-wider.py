# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/60054"
# op = "cast"
# cause = { stage = "forward", form = "in-place" }
# workaround = "Use cast, which makes a new tensor."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the values are"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""cast_ back to a wider dtype reuses the tensor's buffer, and overwrites elements that it has yet to read."""

import sys

import paddle


def round_trip(name, device):
    paddle.set_device(device)
    if not hasattr(paddle, name):
        sys.exit(77)
    cast = getattr(paddle, name)
    narrow = cast(paddle.to_tensor([3.0, 5.0, 7.0], dtype="float64"), "float32")
    got = cast(narrow, "float64").tolist()
    assert got == [3, 5, 7], f"the values are {got}, but should be [3, 5, 7]"


def trigger(device):
    round_trip("cast_", device)


def control(device):
    round_trip("cast", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
