# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/63648"
# op = "max_unpool1d"
# workaround = "Give output_size an extra axis before the length, as in [N, C, 1, L]."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["output_size should be a sequence containing 2 or 4 elements"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""max_unpool1d checks output_size as if it unpooled images, and so refuses the shape of the pooled input."""

import paddle
import paddle.nn.functional as F


def unpool(output_size, device):
    paddle.set_device(device)
    peaks, places = F.max_pool1d(paddle.to_tensor([[[1.0, 2.0, 4.0, 3.0]]]), 2, return_mask=True)
    got = F.max_unpool1d(peaks, places, 2, output_size=output_size).flatten().tolist()
    assert got == [0, 2, 4, 0], f"the result is {got}, but should be [0, 2, 4, 0]"


def trigger(device):
    unpool([1, 1, 4], device)


def control(device):
    unpool(None, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
