# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79620"
# op = "hypot"
# cause = { stage = "forward", scale = true }
# workaround = "Divide both operands by the larger magnitude first, and multiply the result by it."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the hypotenuse is inf,"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""hypot squares its operands, and so overflows although the result fits in their dtype."""

import math
import sys

import paddle


def measure(unit, device):
    paddle.set_device(device)
    if not hasattr(paddle, "hypot"):
        sys.exit(77)
    got = paddle.hypot(paddle.to_tensor([5 * unit]), paddle.to_tensor([12 * unit])).item()
    assert math.isclose(got, 13 * unit, rel_tol=1e-5), f"the hypotenuse is {got}, but should be {13 * unit}"


def trigger(device):
    measure(1e20, device)


def control(device):
    measure(1e10, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
