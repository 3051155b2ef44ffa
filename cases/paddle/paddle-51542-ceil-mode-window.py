# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/51542"
# op = "avg_pool2d"
# workaround = "Leave ceil_mode off where the last window would start past the input."
# symptom = { outcome = "wrong-result", patterns = ["the pooled image is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""With ceil_mode, average pooling emits a window that starts past the input, and fills it with NaN."""

import paddle
import paddle.nn.functional as F


def pool(size, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    pooled = F.avg_pool2d(paddle.ones([1, 1, size, size]), kernel_size=1, stride=2, ceil_mode=True)[0, 0].tolist()
    assert pooled == [[1, 1], [1, 1]], f"the pooled image is {pooled}, but should be two rows of two ones"


def trigger(device):
    pool(4, device)


def control(device):
    pool(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
