"""_fft_c2c crashes on a dimension far out of range, where it should raise."""

import torch

try:
    torch._fft_c2c(torch.ones(2, 2, 2, dtype=torch.complex128), [1 << 44], 0, False)
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
