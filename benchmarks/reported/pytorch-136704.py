"""_fft_r2c crashes on a dimension far below zero."""

import torch

try:
    torch._fft_r2c(torch.ones(2, 6, 4), [-(2**40)], 0, True)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
