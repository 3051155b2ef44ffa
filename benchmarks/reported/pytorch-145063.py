"""_local_scalar_dense crashes on an empty tensor, where it should raise."""

import torch

try:
    torch.ops.aten._local_scalar_dense(torch.zeros(0))
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
