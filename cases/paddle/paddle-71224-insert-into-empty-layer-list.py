# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/71224"
# op = "LayerList"
# workaround = "Use append for that position."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "AssertionError", patterns = ["index should be an integer in range"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""LayerList.insert refuses the position after the last layer, so nothing can be inserted into an empty list."""

import paddle


def prepend(length, device):
    paddle.set_device(device)
    layers = paddle.nn.LayerList([paddle.nn.ReLU() for _ in range(length)])
    first = paddle.nn.Tanh()
    layers.insert(0, first)
    assert layers[0] is first, f"the first layer is {layers[0]}, but should be {first}"


def trigger(device):
    prepend(0, device)


def control(device):
    prepend(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
