"""ldl_solve corrupts memory when the pivots are out of range."""

import torch

pivots = torch.tensor([300, 40, 500, 120, 77], dtype=torch.int16)
try:
    for _ in range(200):
        torch.linalg.ldl_solve(torch.rand(5, 5) + 1j, pivots, torch.rand(5, 1) + 1j, hermitian=True)
except RuntimeError as error:
    assert "INTERNAL ASSERT" not in str(error), error
