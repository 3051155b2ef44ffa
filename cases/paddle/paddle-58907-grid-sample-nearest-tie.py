# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/58907"
# op = "grid_sample"
# cause = { stage = "forward", parameter = "mode", zeros = true }
# workaround = "Move the grid slightly, so that no point lies halfway between two pixels."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sample is 7.0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""On the CPU, nearest grid_sample rounds a point halfway between two pixels up, where its GPU kernel rounds to even."""

import paddle
import paddle.nn.functional as F


def sample(position, device):
    paddle.set_device(device)
    image = paddle.to_tensor([[[[4.0, 7.0], [4.0, 7.0]]]])
    grid = paddle.to_tensor([[[[position, -1.0]]]])
    got = F.grid_sample(image, grid, mode="nearest", align_corners=True).item()
    assert got == 4, f"the sample is {got}, but should be 4, from column 0"


def trigger(device):
    sample(0.0, device)


def control(device):
    sample(-0.01, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
