# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/190063"
# op = "embedding_bag"
# cause = { stage = "backward", parameter = "scale_grad_by_freq" }
# workaround = "Use embedding with scale_grad_by_freq, and sum over each bag."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""With scale_grad_by_freq, the CPU's embedding_bag divides a row's gradient by the frequency of another index."""

import torch
import torch.nn.functional as F


def backward(bag, device):
    table = torch.zeros(2, 1, device=device, requires_grad=True)
    F.embedding_bag(torch.tensor([bag], device=device), table, mode="sum", scale_grad_by_freq=True).sum().backward()
    got = table.grad.flatten().tolist()
    assert got == [1, 1], f"the gradient is {got}, but should be [1, 1]"


def trigger(device):
    backward([0, 0, 0, 0, 1], device)


def control(device):
    backward([0, 0, 1, 1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
