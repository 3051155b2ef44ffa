"""_compute_linear_combination crashes on a 0-d input."""

import torch

try:
    torch._compute_linear_combination(torch.tensor(2.0), torch.ones(2, 2))
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
