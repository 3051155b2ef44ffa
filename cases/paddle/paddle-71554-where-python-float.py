# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/71554"
# op = "where"
# cause = { stage = "forward", scalar = true }
# kind = "bug"
# workaround = "Make the number a tensor of the other operand's dtype."
# symptom = { outcome = "wrong-result", patterns = ["the result is paddle.float64"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""where treats a Python float as float64, and so widens a float32 tensor."""

import sys

import paddle


def choose(wrap, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    scores = paddle.to_tensor([-1.5, 0.25], dtype="float32")
    try:
        got = paddle.where(paddle.to_tensor([False, True]), scores, wrap(0.5))
    except ValueError as error:
        if wrap is float and "does not match the type of data" in str(error):
            sys.exit(77)  # this release promotes no mix of dtypes here
        raise
    assert got.dtype == paddle.float32, f"the result is {got.dtype}"
    assert got.tolist() == [0.5, 0.25], f"the values are {got.tolist()}"


def trigger(device):
    choose(float, device)


def control(device):
    choose(lambda number: paddle.full([1], number, "float32"), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
