# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74271"
# op = "copy_"
# cause = { stage = "forward", form = "in-place", layout.x = "gapped" }
# kind = "bug"
# workaround = "Assign to the slice, as in table[:, 1:3] = values."
# symptom = { outcome = "wrong-result", patterns = ["the table is \\[\\[0.0, 1.0, 2.0, 3.0\\], \\[4.0, "] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""copy_ into a slice of columns ignores the slice's strides, so the wrong elements of its base change."""

import sys

import paddle


def fill(write, device):
    if not hasattr(paddle.Tensor, "is_contiguous"):
        sys.exit(77)  # no strided views
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    table = paddle.zeros([2, 4])
    write(table, paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]))
    assert table.tolist() == [[0, 1, 2, 0], [0, 3, 4, 0]], f"the table is {table.tolist()}"


def assign(table, values):
    table[:, 1:3] = values


def trigger(device):
    fill(lambda table, values: table[:, 1:3].copy_(values, True), device)


def control(device):
    fill(assign, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
