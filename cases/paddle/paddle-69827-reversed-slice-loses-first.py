# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/69827"
# op = "getitem"
# cause = { stage = "forward", values = true }
# workaround = "Leave the end out where a reversed slice should reach the first element."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the slice is \\[3, 2, 1\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""A reversed slice whose end lies before the start of the axis leaves out the first element."""

import paddle


def reverse(end, device):
    paddle.set_device(device)
    got = paddle.arange(5)[3:end:-1].tolist()
    want = list(range(5))[3:end:-1]
    assert got == want, f"the slice is {got}, but should be {want}"


def trigger(device):
    reverse(-9, device)


def control(device):
    reverse(None, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
