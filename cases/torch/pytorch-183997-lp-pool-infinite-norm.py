# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/183997"
# op = "lp_pool1d"
# workaround = "Use max_pool1d for the infinite norm."
# symptom = { outcome = "wrong-result", patterns = ["the norm is 1.0"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""With an infinite norm, lp_pool1d gives 1 in place of the largest element."""

import torch
import torch.nn.functional as F


def pool(norm, device):
    got = F.lp_pool1d(torch.tensor([[[0.0, 3.0]]], device=device), norm, 2).item()
    assert abs(got - 3) < 1e-5, f"the norm is {got}, but should be 3"


def trigger(device):
    pool(float("inf"), device)


def control(device):
    pool(2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
