# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73739"
# op = "multi_margin_loss"
# cause = { stage = "forward", parameter = ["p", "weight"] }
# workaround = "Leave weight out, ask for reduction='none', and multiply each loss by its label's weight."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loss is 6.0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""With p=2, multi_margin_loss squares the class weight, and charges even a sample that clears the margin."""

import paddle
import paddle.nn.functional as F


def penalise(power, device):
    paddle.set_device(device)
    scores, label, weights = paddle.to_tensor([[9.0, 0.0]]), paddle.to_tensor([0]), paddle.to_tensor([4.0, 1.0])
    got = F.multi_margin_loss(scores, label, p=power, weight=weights).item()
    assert got == 0, f"the loss is {got}, but should be 0"


def trigger(device):
    penalise(2, device)


def control(device):
    penalise(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
