"""lstsq with its default driver gives a varying, wrong rank for a matrix whose first column is zero."""

import torch

a = torch.diag(torch.tensor([0.0, 2.0, 1.0, 4.0]))
ranks = {int(torch.linalg.lstsq(a, torch.ones(4, 1)).rank) for _ in range(200)}
assert ranks == {3}, ranks
