# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/78453"
# op = "getitem"
# cause = { stage = "forward", empty = true }
# kind = "bug"
# workaround = "Check that the axis is not empty before indexing."
# symptom = { outcome = "wrong-result", patterns = ["an empty axis gave rows"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Indexing with an integer tensor does not check that the axis has any elements, and returns rows that are not there.

The empty tensor here is a slice, which has memory to misread; on one from paddle.zeros, 3.3.1 dies of SIGSEGV.
"""

import paddle


def take(rows, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    table = paddle.ones([2, 1])[:rows]
    try:
        got = table[paddle.to_tensor([[0]])]
    except IndexError:
        if rows == 0:
            return  # refusing is right
        raise
    assert rows > 0, f"an empty axis gave rows, in the shape {list(got.shape)}"
    assert got.tolist() == [[[1.0]]], f"row 0 is {got.tolist()}"


def trigger(device):
    take(0, device)


def control(device):
    take(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
