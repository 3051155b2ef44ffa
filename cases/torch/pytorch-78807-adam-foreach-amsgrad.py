# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/78807"
# op = "Adam"
# workaround = "Pass foreach=False."
# symptom = { outcome = "wrong-result", patterns = ["the largest second moment is 0"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""With amsgrad, Adam's foreach form never stores the largest second moment."""

import torch


def step(foreach, device):
    weight = torch.zeros(1, device=device, requires_grad=True)
    weight.grad = torch.full((1,), 2.0, device=device)
    optimizer = torch.optim.Adam([weight], betas=(0.9, 0.5), amsgrad=True, foreach=foreach)
    optimizer.step()
    largest = optimizer.state[weight]["max_exp_avg_sq"].item()
    assert largest == 2, f"the largest second moment is {largest}, but should be 2"


def trigger(device):
    step(True, device)


def control(device):
    step(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
