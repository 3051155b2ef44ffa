# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74193"
# op = "getitem"
# cause = { stage = "forward", shape = true }
# workaround = "Flatten the mask and the axes that it covers."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "IndexError", patterns = ["bool index doesn't match indexed array"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""A mask with two axes that follows a slice is taken to cover one axis only, so valid indexing fails."""

import sys

import paddle


def pick(shape, device):
    paddle.set_device(device)
    x = paddle.arange(12).reshape([2, *shape])
    mask = paddle.to_tensor([True, False, False, False, True, False]).reshape(shape)
    try:
        got = x[:, mask].tolist()
    except IndexError as error:
        if "Valid index accept int or slice" in str(error):
            sys.exit(77)  # this release cannot combine a mask with a slice
        raise
    assert got == [[0, 4], [6, 10]], f"the selection is {got}, but should be [[0, 4], [6, 10]]"


def trigger(device):
    pick([2, 3], device)


def control(device):
    pick([6], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
