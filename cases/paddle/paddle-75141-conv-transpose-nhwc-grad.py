# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/75141"
# op = "conv2d_transpose"
# workaround = "Transpose to NCHW before the call."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""The input's gradient of a padded, channels-last conv2d_transpose is wrong."""

import paddle
import paddle.nn.functional as F


def gradient(layout, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    x = paddle.ones([1, 2, 3, 3] if layout == "NCHW" else [1, 3, 3, 2])
    x.stop_gradient = False
    y = F.conv2d_transpose(x, paddle.ones([2, 2, 3, 3]), padding=1, data_format=layout)
    y[0, 0, 0, 0].backward()
    got = x.grad.mean(layout.index("C")).flatten().tolist()
    assert got == [1, 1, 0, 1, 1, 0, 0, 0, 0], f"the gradient is {got}, but should be 1 at the corner's neighbours"


def trigger(device):
    gradient("NHWC", device)


def control(device):
    gradient("NCHW", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
