# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/46214"
# op = "interpolate"
# cause = { stage = "forward", parameter = "size" }
# workaround = "Sample the middle with grid_sample where a side of the output has length 1."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the middle pixel is -?0\\."] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Without align_corners, interpolate samples the edge instead of the middle of a side that it shrinks to one pixel."""

import paddle
import paddle.nn.functional as F


def shrink(width, device):
    paddle.set_device(device)
    ramp = paddle.arange(9, dtype="float32").reshape([1, 1, 1, 9])
    row = F.interpolate(ramp, size=[1, width], mode="bicubic", align_corners=False).flatten().tolist()
    got = row[width // 2]
    assert abs(got - 4) < 1e-4, f"the middle pixel is {got}, but should be 4"


def trigger(device):
    shrink(1, device)


def control(device):
    shrink(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
