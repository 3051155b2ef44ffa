"""A batch norm whose scale and shift come from a small network."""

import torch
import torch.nn.functional as F
from torch import nn

stem, film = nn.Linear(6, 16), nn.Linear(4, 32)
for _ in range(3):
    scale, shift = film(torch.randn(4)).view(16, 2).unbind(1)
    normed = F.batch_norm(stem(torch.randn(8, 6)), None, None, scale, shift, True)  # wrong: batch_norm backward
    normed.relu().square().mean().backward()

# The same weights do no harm to a longer input, which takes another kernel.
scale, shift = film(torch.randn(4)).view(16, 2).unbind(1)
F.batch_norm(torch.randn(8, 16, 48, requires_grad=True), None, None, scale, shift, True).square().sum().backward()
