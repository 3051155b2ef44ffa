# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73014"
# op = "cosine_similarity"
# cause = { stage = "forward", shape = true }
# workaround = "Expand both operands to their common shape first."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the cosine is 2.0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""cosine_similarity takes the norm of an operand before broadcasting it, so the cosine can exceed 1."""

import paddle
import paddle.nn.functional as F


def compare(width, device):
    paddle.set_device(device)
    got = F.cosine_similarity(paddle.ones([1, 4]), paddle.ones([1, width]), axis=1).item()
    assert abs(got - 1) < 1e-5, f"the cosine is {got}, but should be 1"


def trigger(device):
    compare(1, device)


def control(device):
    compare(4, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
