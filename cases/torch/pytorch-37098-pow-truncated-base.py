# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/37098"
# op = "pow"
# cause = { stage = "forward", dtype = "integer", scalar = true }
# kind = "bug"
# workaround = "Call .float() on the exponents."
# symptom = { outcome = "wrong-result", patterns = ["2.5 \\*\\* \\[1, 2\\] is \\[2, 4\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""A Python float raised to an integer tensor is first cast to that tensor's dtype, and loses its fraction."""

import numpy as np
import torch


def power(dtype, device):
    exponents = torch.tensor([1, 2], dtype=dtype, device=device)
    got = (2.5**exponents).tolist()
    assert np.allclose(got, [2.5, 6.25]), f"2.5 ** [1, 2] is {got}, but should be [2.5, 6.25]"


def trigger(device):
    power(torch.int64, device)


def control(device):
    power(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
