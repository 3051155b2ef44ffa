"""channel_shuffle divides by zero on an empty batch."""

import torch

try:
    torch.channel_shuffle(torch.ones(0, 4, 2, 0, 3, dtype=torch.float64), 2)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
