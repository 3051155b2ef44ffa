"""batch_norm_update_stats divides by zero on an input without channels."""

import torch

try:
    torch.batch_norm_update_stats(torch.ones(0, 0), torch.zeros(1), torch.ones(1), 0.1)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
