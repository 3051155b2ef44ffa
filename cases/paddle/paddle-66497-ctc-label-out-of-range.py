# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/66497"
# op = "ctc_loss"
# workaround = "Check that every label lies between 0 and the number of classes."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""ctc_loss uses its labels as offsets without checking them, so one far out of range kills the process."""

import contextlib
import math

import paddle
import paddle.nn.functional as F


def score(label, device):
    paddle.set_device(device)
    labels, lengths = paddle.to_tensor([[label]], dtype="int32"), paddle.to_tensor([1])
    return F.ctc_loss(paddle.zeros([1, 1, 2]), labels, lengths, lengths).item()


def trigger(device):
    with contextlib.suppress(ValueError, IndexError, RuntimeError):  # an error is the right answer
        score(-2_000_000_000, device)


def control(device):
    got = score(1, device)
    assert abs(got - math.log(2)) < 1e-5, f"the loss is {got}, but should be log 2"


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
