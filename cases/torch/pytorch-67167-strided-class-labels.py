# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/67167"
# op = "cross_entropy"
# cause = { stage = "forward", layout.target = "gapped" }
# kind = "bug"
# workaround = "Call .contiguous() on the labels."
# devices = ["cuda"]
# symptom = { outcome = "wrong-result", patterns = ["with every label right, the loss is (9\\.9|10\\.0)"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""The CUDA kernel behind cross_entropy reads strided labels as if they were contiguous."""

import torch
import torch.nn.functional as F


def loss(stride, device):
    scores = 20 * torch.eye(2, 3, device=device)
    labels = torch.full((2 * stride,), 2, dtype=torch.int64, device=device)[::stride]  # the gaps hold a wrong class
    labels.copy_(torch.arange(2))
    got = F.cross_entropy(scores, labels).item()
    assert abs(got) < 1e-4, f"with every label right, the loss is {got}"


def trigger(device):
    loss(2, device)


def control(device):
    loss(1, device)


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
