"""convolution_backward divides by zero when groups is 0."""

import torch

x, k = torch.ones(2, 2, 4), torch.ones(2, 2, 1)
try:
    torch.ops.aten.convolution_backward(x, x, k, [2], [1], [0], [1], True, [0], 0, [True, True, True])
except RuntimeError as error:
    assert "INTERNAL ASSERT" not in str(error), error
