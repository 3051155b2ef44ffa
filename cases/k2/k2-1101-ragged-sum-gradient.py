# /// script
# dependencies = ["k2", "torch"]
#
# [tool.tensorcase]
# report = "https://github.com/k2-fsa/k2/pull/1101"
# op = "sum"
# cause = { stage = "backward", layout.gradient = "repeated" }
# kind = "bug"
# workaround = "Multiply the row sums by 1 before summing them, which copies the gradient."
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[1.0, 1.0, 50.0, 60.0\\]"] }
# observed.cpu = { reproduced = ["1.14", "1.16"], ok = ["1.23.4"] }
# ///
"""The backward pass of RaggedTensor.sum reads a gradient with a stride of 0 as if it were contiguous.

Summing the row sums sends such a gradient. Here it is a view of known values, so that what is read past it is steady.
"""

import k2
import torch


def backward(finish, device):
    ragged = k2.RaggedTensor([[0.5, 1.5], [2.5], [3.5]], dtype=torch.float32).to(torch.device(device))
    ragged.requires_grad_(True)
    ones = torch.tensor([1.0, 50.0, 60.0], device=device)[:1].expand(3)
    finish(ragged.sum()).backward(ones)
    got = ragged.grad.tolist()
    assert got == [1.0] * 4, f"the gradient is {got}, but should be all ones"


def trigger(device):
    backward(lambda sums: sums, device)


def control(device):
    backward(lambda sums: sums * 1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
