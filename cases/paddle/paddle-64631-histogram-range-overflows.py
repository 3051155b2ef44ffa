# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/64631"
# op = "histogram"
# cause = { stage = "forward", scale = true }
# workaround = "Count in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the counts are \\[2, 0\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""histogram does not notice that the width of its range overflows, and counts the largest value in the lowest bin."""

import paddle


def count(reach, device):
    paddle.set_device(device)
    try:
        got = paddle.histogram(paddle.to_tensor([-reach, reach]), bins=2).tolist()
    except ValueError as error:
        if reach > 1e38 and "out of range" in str(error):
            return  # refusing is right too
        raise
    assert got == [1, 1], f"the counts are {got}, but should be [1, 1]"


def trigger(device):
    count(2e38, device)


def control(device):
    count(2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
