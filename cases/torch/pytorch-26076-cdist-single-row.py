# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/26076"
# op = "cdist"
# cause = { stage = "backward", shape = true }
# kind = "bug"
# workaround = "Compute the distances as (first[:, None] - second).norm(dim=2)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[1.0, -99.0, -99.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""When the first operand of cdist has one row, the backward pass reads past the end of the incoming gradient.

That gradient's transpose already counts as contiguous, so the kernel steps by the stride of its size-1 dimension.
"""

import torch


def backward(rows, device):
    first = torch.zeros(rows, 1, device=device)
    second = torch.tensor([[1.0], [2.0], [4.0]], device=device, requires_grad=True)
    upstream = torch.full((8, 3), -99.0, device=device)[:rows].fill_(1.0)
    torch.cdist(first, second).backward(upstream)
    got = second.grad.flatten().tolist()
    assert got == [rows] * 3, f"the gradient is {got}, but should be {rows} throughout"


def trigger(device):
    backward(1, device)


def control(device):
    backward(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
