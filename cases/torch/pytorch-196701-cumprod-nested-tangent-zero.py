# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196701"
# op = "cumprod"
# workaround = "Take second derivatives in reverse mode."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is [01]\\.0"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Forward AD applied twice to cumprod drops a term of the second derivative where a factor is 0."""

import sys

import torch


def differentiate_twice(first, device):
    try:
        from torch.func import jvp
    except ImportError:
        sys.exit(77)
    ones = torch.ones(2, device=device)

    def slope(x):
        return jvp(lambda x: x.cumprod(0)[1], (x,), (ones,))[1]

    got = jvp(slope, (torch.tensor([first, 4.0], device=device),), (ones,))[1].item()
    assert abs(got - 2) < 1e-4, f"the second derivative is {got}, but should be 2, as for any (a + t) * (b + t)"


def trigger(device):
    differentiate_twice(0.0, device)


def control(device):
    differentiate_twice(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
