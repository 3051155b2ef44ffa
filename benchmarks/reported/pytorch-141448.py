"""_fft_c2r hits an internal assert or crashes when last_dim_size is too large for the input."""

import torch

try:
    torch._fft_c2r(torch.ones(2, 3, dtype=torch.complex64), [1], 0, 1 << 20)
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
