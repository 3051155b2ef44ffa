# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/66756"
# op = "take_along_axis"
# workaround = "Check that the indices are in range before the call."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""take_along_axis does not check an index against the lower bound, so one far below zero kills the process."""

from contextlib import suppress

import paddle


def take(index, device):
    paddle.set_device(device)
    return paddle.take_along_axis(paddle.to_tensor([2.0, 6.0]), paddle.to_tensor([index]), 0).tolist()


def trigger(device):
    with suppress(IndexError, ValueError):  # which is the right answer
        got = take(-(2**40), device)
        raise AssertionError(f"the result is {got}, but should be an error")


def control(device):
    got = take(1, device)
    assert got == [6], f"the result is {got}, but should be [6]"


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
