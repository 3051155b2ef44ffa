"""native_batch_norm crashes in evaluation mode without running statistics."""

import torch

try:
    torch.native_batch_norm(torch.ones(2, 3, 4), None, None, None, None, False, 0.1, 1e-5)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
