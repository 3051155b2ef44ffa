# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196705"
# op = "logcumsumexp"
# workaround = "Differentiate in reverse mode."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the first tangent is 0\\.0"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""In forward AD, logcumsumexp loses the tangent of a prefix that lies far below a later element."""

import sys

import torch


def differentiate(last, device):
    try:
        from torch.func import jvp
    except ImportError:
        sys.exit(77)
    x = torch.tensor([0.0, last], device=device)
    try:
        got = jvp(lambda x: x.logcumsumexp(0), (x,), (torch.ones_like(x),))[1][0].item()
    except NotImplementedError:  # no forward derivative
        sys.exit(77)
    assert abs(got - 1) < 1e-3, f"the first tangent is {got}, but should be 1, as the first result is x[0]"


def trigger(device):
    differentiate(150.0, device)


def control(device):
    differentiate(3.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
