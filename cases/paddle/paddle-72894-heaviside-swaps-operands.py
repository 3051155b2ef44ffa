# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72894"
# op = "heaviside"
# cause = { stage = "forward", shape = true }
# workaround = "Give x as many axes as y before the call."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the steps are \\[\\[1.0, 1.0, 1.0\\]\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""heaviside swaps its operands when the first has fewer axes than the second."""

import paddle


def step(shape, device):
    paddle.set_device(device)
    values = paddle.to_tensor([-1.0, 0.0, 1.0]).reshape(shape)
    got = paddle.heaviside(values, paddle.full([1, 3], 0.5)).tolist()
    assert got == [[0, 0.5, 1]], f"the steps are {got}, but should be [[0, 0.5, 1]]"


def trigger(device):
    step([3], device)


def control(device):
    step([1, 3], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
