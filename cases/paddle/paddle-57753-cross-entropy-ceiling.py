# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/57753"
# op = "cross_entropy"
# cause = { stage = "forward", scale = true }
# workaround = "Compute logsumexp of the logits, less the label's logit."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loss is 6[34]\\."] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""cross_entropy cuts the loss off at 64 when the label's logit is further than that below the largest."""

import paddle
import paddle.nn.functional as F


def penalise(gap, device):
    paddle.set_device(device)
    got = F.cross_entropy(paddle.to_tensor([[gap, 0.0]], dtype="float64"), paddle.to_tensor([1])).item()
    assert abs(got - gap) < 1e-6, f"the loss is {got}, but should be {gap}"


def trigger(device):
    penalise(100.0, device)


def control(device):
    penalise(40.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
