# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79574"
# op = "baddbmm"
# cause = { stage = "forward", shape = true }
# workaround = "Write input + paddle.bmm(x, y), which checks the batch sizes."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["batches of 1 and 2 are accepted"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], unsupported = ["2.5.1", "2.6.2"] }
# ///
"""baddbmm does not compare the batch sizes of its factors, and ignores the surplus matrices of the right one."""

import paddle


def multiply(batches, device):
    paddle.set_device(device)
    left, right = paddle.ones([1, 1, 3]), paddle.ones([batches, 3, 1])
    try:
        got = paddle.baddbmm(paddle.zeros([1, 1, 1]), left, right).tolist()
    except ValueError:
        if batches != 1:
            return
        raise
    assert batches == 1, f"batches of 1 and {batches} are accepted and give {got}, but should be refused"
    assert got == [[[3]]], f"the product is {got}, but should be [[[3]]]"


def trigger(device):
    multiply(2, device)


def control(device):
    multiply(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
