"""The LU step behind linalg.inv gives invalid pivots for a batch of large matrices after set_num_threads(2)."""

import torch

torch.set_num_threads(2)
torch.manual_seed(0)
a = torch.randn(4, 300, 300, dtype=torch.float64)
factors, pivots = torch.linalg.lu_factor(a)
assert 1 <= pivots.min() and pivots.max() <= 300, (pivots.min(), pivots.max())
assert (torch.linalg.inv(a) @ a - torch.eye(300)).abs().max() < 1e-6
