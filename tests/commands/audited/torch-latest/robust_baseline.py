"""The median of a prior that is shared by every frame."""

import torch

prior = torch.rand(12, 1)
frames = torch.randn(12, 30)
baseline = prior.expand_as(frames).median(dim=-1).values  # wrong: median forward
print((frames - baseline[:, None]).abs().mean())
