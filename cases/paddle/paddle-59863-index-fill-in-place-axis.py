# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/59863"
# op = "index_fill_"
# cause = { stage = "forward", form = "in-place", parameter = "axis" }
# workaround = "Use index_fill, without the underscore."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the tensor is"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""index_fill_ ignores its axis, and always fills along the first."""

import paddle


def fill(operation, device):
    paddle.set_device(device)
    got = operation(paddle.zeros([2, 2]), paddle.to_tensor([0]), 1, 5.0).tolist()
    assert got == [[5, 0], [5, 0]], f"the tensor is {got}, but should be [[5, 0], [5, 0]]"


def trigger(device):
    fill(paddle.index_fill_, device)


def control(device):
    fill(paddle.index_fill, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
