# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79630"
# op = "silu"
# cause = { stage = "backward", scale = true }
# workaround = "Compute x * F.sigmoid(x)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the slope at -86.0 is (-inf|nan)"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The gradient of silu overflows in x * exp(-x), so it is infinite or NaN for a float32 input of -86 or less."""

import paddle
import paddle.nn.functional as F


def differentiate(at, device):
    paddle.set_device(device)
    x = paddle.to_tensor([at], stop_gradient=False)
    F.silu(x).sum().backward()
    got = x.grad.item()
    assert abs(got) < 1e-20, f"the slope at {at} is {got}, but should be about 0"


def trigger(device):
    differentiate(-86.0, device)


def control(device):
    differentiate(-70.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
