# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/62940"
# op = "topk"
# cause = { stage = "forward", form = "out", layout.out = "gapped" }
# kind = "bug"
# workaround = "Call topk without out=, and copy_ the results into the targets."
# devices = ["cuda"]
# symptom = { outcome = "wrong-result", patterns = ["the top three are \\[.*-99"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""On CUDA, topk of a 1-d tensor loses the strides of its out= tensors, and writes as if they were contiguous."""

import torch


def top_three(stride, device):
    scores = torch.tensor([3.0, 9.0, 1.0, 7.0, 5.0], device=device)
    values = torch.full((3 * stride,), -99.0, device=device)[::stride]
    indices = torch.full((3 * stride,), -99, dtype=torch.int64, device=device)[::stride]
    torch.topk(scores, 3, out=(values, indices))
    got = values.tolist(), indices.tolist()
    assert got == ([9, 7, 5], [1, 3, 4]), f"the top three are {got[0]}, at {got[1]}"


def trigger(device):
    top_three(2, device)


def control(device):
    top_three(1, device)


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
