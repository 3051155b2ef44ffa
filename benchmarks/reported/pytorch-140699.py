"""_weight_norm divides by zero on an empty weight."""

import torch

try:
    torch._weight_norm(torch.ones(0, 0), torch.ones(0), 0)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
