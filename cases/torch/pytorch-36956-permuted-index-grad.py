# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/36956"
# op = "getitem"
# kind = "bug"
# workaround = "Call .contiguous() on the index."
# devices = ["cuda"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible with input tensor's size and stride"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""On CUDA, the backward pass of indexing calls view on offsets that inherit the strides of a permuted index."""

import torch


def backward(index):
    table = torch.ones(2, 2, device=index.device, requires_grad=True)
    table[index].sum().backward()
    got = table.grad.tolist()
    assert got == [[48, 48], [0, 0]], f"after 48 reads of row 0, the gradient is {got}"


def trigger(device):
    backward(torch.zeros(2, 3, 2, 4, dtype=torch.int64, device=device).permute(0, 3, 1, 2))


def control(device):
    backward(torch.zeros(2, 4, 3, 2, dtype=torch.int64, device=device))


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
