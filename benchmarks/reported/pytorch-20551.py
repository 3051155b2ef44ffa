"""The 2-norm of a long float32 tensor is far too small."""

import torch

got = torch.norm(torch.ones(400_000_000)).item()
assert abs(got - 20000) < 200, got
