# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/17919"
# op = "grid_sample"
# cause = { stage = "backward", no-gradient = true }
# workaround = "Set stop_gradient = False on the image too."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.6.2", "3.3.1"], ok = ["2.5.1", "3.0.0"] }
# ///
"""The backward pass of grid_sample kills the process when the grid needs a gradient and the image does not."""

import paddle
import paddle.nn.functional as F


def differentiate(frozen, device):
    paddle.set_device(device)
    image = paddle.to_tensor([[[[0.0, 2.0], [6.0, 8.0]]]], stop_gradient=frozen)
    grid = paddle.to_tensor([[[[0.0, 0.0]]]], stop_gradient=False)
    F.grid_sample(image, grid, align_corners=True).sum().backward()
    got = grid.grad.flatten().tolist()
    assert got == [1, 3], f"the grid's gradient is {got}, but should be [1, 3]"


def trigger(device):
    differentiate(True, device)


def control(device):
    differentiate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
