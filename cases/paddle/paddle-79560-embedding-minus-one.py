# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79560"
# op = "embedding"
# workaround = "Check that ids.min() >= 0 before the call."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the index -1 is accepted"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""embedding skips its range check for the index -1, and reads the memory before the table."""

import paddle
import paddle.nn.functional as F


def look_up(index, device):
    paddle.set_device(device)
    try:
        F.embedding(paddle.to_tensor([index]), paddle.ones([3, 1]))
    except (ValueError, IndexError):
        return
    raise AssertionError(f"the index {index} is accepted, but should be refused")


def trigger(device):
    look_up(-1, device)


def control(device):
    look_up(-2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
