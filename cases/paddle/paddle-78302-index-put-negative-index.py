# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/78302"
# op = "index_put"
# workaround = "Check that the indices are in range before the call."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""index_put_ does not check its indices, so one far below zero writes outside the tensor and kills the process."""

from contextlib import suppress

import paddle


def put(index, device):
    paddle.set_device(device)
    values = paddle.zeros([2])
    paddle.index_put_(values, (paddle.to_tensor([index]),), paddle.to_tensor([7.0]))
    return values.tolist()


def trigger(device):
    with suppress(IndexError, ValueError):  # which is the right answer
        got = put(-(2**40), device)
        raise AssertionError(f"the result is {got}, but should be an error")


def control(device):
    got = put(-1, device)
    assert got == [0, 7], f"the result is {got}, but should be [0, 7]"


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
