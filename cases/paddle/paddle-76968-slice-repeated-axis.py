# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/76968"
# op = "slice"
# cause = { stage = "forward", parameter = "axes" }
# workaround = "Name each axis once."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the slice is"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""Where an axis is named twice, slice adds up both starts, and its view can reach past the end of the input."""

import paddle


def cut(axes, starts, ends, device):
    paddle.set_device(device)
    x = paddle.arange(12)[:6]  # what lies past the end of x is known, and is still inside its storage
    try:
        got = paddle.slice(x, axes, starts, ends).tolist()
    except ValueError:
        if len(axes) > 1:
            return  # refusing is right too
        raise
    assert set(got) <= set(range(6)), f"the slice is {got}, but should hold only elements of {x.tolist()}"


def trigger(device):
    cut([0, 0], [3, 4], [5, 6], device)


def control(device):
    cut([0], [4], [6], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
