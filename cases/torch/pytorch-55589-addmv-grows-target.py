# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/55589"
# op = "addmv"
# cause = { stage = "forward", form = "in-place", shape = true }
# workaround = "Give the target one element for each row of the matrix."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sum is"] }
# observed.cpu = { reproduced = ["1.7.1"], ok = ["1.2.0", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""addmv_ grows a target of one element instead of refusing it, and adds its value to the first row alone."""

import torch


def accumulate(length, device):
    total = torch.zeros(3, device=device)[:length].fill_(10)  # it grows into memory that is known to be 0
    try:
        total.addmv_(torch.ones(3, 2, device=device), torch.ones(2, device=device))
    except RuntimeError as error:
        if length == 3 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert total.tolist() == [12, 12, 12], f"the sum is {total.tolist()}, but should be [12, 12, 12]"


def trigger(device):
    accumulate(1, device)


def control(device):
    accumulate(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
