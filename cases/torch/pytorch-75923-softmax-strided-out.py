# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/75923"
# op = "softmax"
# cause = { stage = "forward", form = "out", layout.out = "gapped" }
# kind = "bug"
# workaround = "Compute the softmax without out=, and copy_ it into the target."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the softmax of four zeros is \\[0.25, 0.25, -99.0, -99.0\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""The softmax kernel writes to out= as if it were contiguous, so half of a strided target is left as it was."""

import sys

import torch


def softmax_into(stride, device):
    scores = torch.zeros(4, device=device)
    target = torch.full((4 * stride,), -99.0, device=device)[::stride]
    try:
        torch._softmax(scores, 0, False, out=target)
    except TypeError as error:
        if "unexpected keyword argument 'out'" in str(error):
            sys.exit(77)
        raise
    assert target.tolist() == [0.25] * 4, f"the softmax of four zeros is {target.tolist()}"


def trigger(device):
    softmax_into(2, device)


def control(device):
    softmax_into(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
