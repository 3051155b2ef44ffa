"""linalg.ldl_solve corrupts the heap when a pivot is zero, where it should raise."""

import torch

pivots = torch.tensor([0, 1], dtype=torch.int32)
try:
    kept = [torch.linalg.ldl_solve(torch.eye(2) * 3, pivots, torch.full((2, 1), 5.0)) for _ in range(200)]
    del kept
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
