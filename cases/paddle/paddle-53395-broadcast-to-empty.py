# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/53395"
# op = "add"
# cause = { stage = "forward", empty = true }
# workaround = "When an operand is empty, build the empty result with paddle.zeros."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sum's shape is \\[-1, -1\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""Broadcasting a single element against two axes of size 0 gives the sum two axes of size -1."""

import paddle


def add(shape, device):
    paddle.set_device(device)
    got = list(paddle.add(paddle.ones([1]), paddle.ones(shape)).shape)
    assert got == shape, f"the sum's shape is {got}, but should be {shape}"


def trigger(device):
    add([0, 0], device)


def control(device):
    add([2, 2], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
