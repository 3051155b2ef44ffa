# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/127387"
# op = "Beta"
# workaround = "Give the concentrations in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is -?inf"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""In float32, the gradient of Beta.rsample is infinite for a sample very near 1, as a large concentration gives."""

import torch
from torch import distributions


def backward(dtype, device):
    torch.manual_seed(0)
    successes = torch.tensor([66000.0], dtype=dtype, device=device, requires_grad=True)
    failures = torch.tensor([1.5], dtype=dtype, device=device)
    distributions.Beta(successes, failures).rsample((50000,)).mean().backward()
    got, want = successes.grad.item(), 1.5 / 66001.5**2  # the slope of the mean, a / (a + b)
    assert abs(got / want - 1) < 0.5, f"the gradient is {got}, but should be about {want}"


def trigger(device):
    backward(torch.float32, device)


def control(device):
    backward(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
