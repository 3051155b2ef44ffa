# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/59822"
# op = "TransformedDistribution"
# workaround = "Use cache_size=0, or pass a clone of the sample to log_prob."
# symptom = { outcome = "wrong-result", patterns = ["the gradient of the scale is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""A transform with cache_size=1 remembers a sample's origin without its graph, so log_prob of it has the wrong gradient."""

import torch
from torch import distributions


def backward(cache_size, device):
    torch.manual_seed(0)
    scale = torch.ones((), device=device, requires_grad=True)
    stretch = distributions.AffineTransform(0.0, scale, cache_size=cache_size)
    normal = distributions.TransformedDistribution(distributions.Normal(torch.zeros((), device=device), 1.0), [stretch])
    sample = normal.sample()
    normal.log_prob(sample).backward()
    got, want = scale.grad.item(), sample.item() ** 2 - 1
    assert abs(got - want) < 1e-4, f"the gradient of the scale is {got}, but should be {want}"


def trigger(device):
    backward(1, device)


def control(device):
    backward(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
