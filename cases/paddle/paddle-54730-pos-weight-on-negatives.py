# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/54730"
# op = "binary_cross_entropy_with_logits"
# cause = { stage = "forward", parameter = "pos_weight" }
# workaround = "Write the loss out with log_sigmoid, and weight its positive term alone."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loss is 1\\.626"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""With a soft label, binary_cross_entropy_with_logits applies part of pos_weight to the negative term too."""

import math

import paddle
import paddle.nn.functional as F


def weigh(label, device):
    paddle.set_device(device)
    logits, labels, weights = paddle.to_tensor([1.0]), paddle.to_tensor([label]), paddle.to_tensor([3.0])
    got = F.binary_cross_entropy_with_logits(logits, labels, pos_weight=weights).item()
    want = 3 * label * math.log1p(math.exp(-1)) + (1 - label) * math.log1p(math.exp(1))
    assert abs(got - want) < 1e-5, f"the loss is {got}, but should be {want}"


def trigger(device):
    weigh(0.5, device)


def control(device):
    weigh(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
