# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/70188"
# op = "arange"
# cause = { stage = "forward", dtype = "int64", parameter = "start" }
# kind = "bug"
# workaround = "Count from 0, and add the start as an int64 tensor."
# symptom = { outcome = "wrong-result", patterns = ["the three integers from 36028797018963969 are \\[\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""arange passes int64 bounds through floating point, which cannot tell large neighbouring integers apart."""

import paddle


def count_from(start, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    got = paddle.arange(start, start + 3, dtype="int64").tolist()
    assert got == [start, start + 1, start + 2], f"the three integers from {start} are {got}"


def trigger(device):
    count_from(2**55 + 1, device)


def control(device):
    count_from(2**5 + 1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
