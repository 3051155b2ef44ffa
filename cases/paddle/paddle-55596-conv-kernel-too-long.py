# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/55596"
# op = "conv1d"
# workaround = "Check that the input is at least as long as the kernel."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""conv1d kills the process, and raises no error, when its kernel is one longer than its input."""

from contextlib import suppress

import paddle
import paddle.nn.functional as F


def convolve(length, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    return F.conv1d(paddle.ones([2, length, 1]), paddle.ones([1, 1, 3]), padding="VALID", data_format="NLC")


def trigger(device):
    with suppress(ValueError):  # which is the right answer
        convolve(2, device)


def control(device):
    convolve(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
