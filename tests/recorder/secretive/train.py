"""A program that meets the wrong operator, and then fails."""

import ops
import settings
import torch

ops.Double.apply(torch.randn(5, requires_grad=True), settings.FROM_VARIABLE).square().sum().backward()
torch.ones(2, 3) @ torch.ones(3, 2).double()
