# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/78756"
# op = "transpose"
# cause = { stage = "forward", parameter = "perm" }
# kind = "bug"
# workaround = "Name every axis in perm."
# symptom = { outcome = "wrong-result", patterns = ["2 axes were accepted for a tensor of 3"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""The view kernel of transpose accepts a permutation with fewer axes than the tensor, which the copying kernel refuses."""

import paddle


def permute(order, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    try:
        shape = list(paddle.transpose(paddle.ones([2, 3, 4]), order).shape)
    except ValueError:
        if len(order) < 3:
            return
        raise
    assert len(order) == 3, f"{len(order)} axes were accepted for a tensor of 3, and gave the shape {shape}"
    assert shape == [3, 2, 4], f"the shape is {shape}"


def trigger(device):
    permute([1, 0], device)


def control(device):
    permute([1, 0, 2], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
