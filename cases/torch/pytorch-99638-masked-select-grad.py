# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/99638"
# op = "masked_select"
# cause = { stage = "backward", layout.x = "permuted" }
# kind = "bug"
# workaround = "Call .contiguous() on the input before masked_select."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[\\[1.0, 3.0, 0.0\\], \\[2.0, 4.0, 5.0\\]\\]"] }
# observed.cpu = { reproduced = ["1.8.0", "1.8.1", "1.9.0", "1.10.0", "1.12.1", "2.0.1"], ok = ["1.2.0", "1.7.1", "2.1.0", "2.1.1", "2.1.2", "2.2.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""For a transposed input, the gradient of masked_select lands on the wrong elements.

The backward pass calls masked_scatter_, whose CPU kernel walks its target in storage order, not in index order.
"""

import torch


def select(matrix):
    mask = torch.tensor([[True, True, False], [True, True, True]], device=matrix.device)
    matrix.requires_grad_()
    matrix.masked_select(mask).backward(torch.arange(1.0, 6.0, device=matrix.device))
    got, want = matrix.grad.tolist(), [[1.0, 2.0, 0.0], [3.0, 4.0, 5.0]]
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    select(torch.zeros(3, 2, device=device).t())


def control(device):
    select(torch.zeros(2, 3, device=device))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
