"""native_channel_shuffle divides by zero when groups is 0."""

import torch

try:
    torch.native_channel_shuffle(torch.ones(2, 4, 3), 0)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
