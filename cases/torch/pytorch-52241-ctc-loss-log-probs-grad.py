# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/52241"
# op = "ctc_loss"
# workaround = "Apply log_softmax directly before ctc_loss, and take gradients only through it."
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The gradient of ctc_loss is that for logits before a log_softmax, and not for the log-probabilities that it is given."""

import torch
import torch.nn.functional as F


def backward(prepare, want, device):
    scores = torch.full((1, 1, 2), 0.5, device=device).log().requires_grad_()
    label = torch.tensor([[1]], device=device)
    F.ctc_loss(prepare(scores), label, [1], [1]).backward()  # one frame, so the loss is minus its score for the label
    got = [round(slope, 4) for slope in scores.grad.flatten().tolist()]
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    backward(lambda scores: scores, [0, -1], device)


def control(device):
    backward(lambda scores: scores.log_softmax(2), [0.5, -0.5], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
