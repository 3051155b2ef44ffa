"""lu_solve corrupts the heap when pivots are out of range, where it should raise."""

import torch

pivots = torch.tensor([[0, 6, 8], [5, 0, 7]], dtype=torch.int32)
factors = torch.eye(3).repeat(2, 1, 1) + 0.25
try:
    kept = [torch.lu_solve(torch.full((2, 3, 1), 0.7), factors, pivots) for _ in range(200)]
    del kept
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
