"""conv3d divides by zero on a huge stride."""

import torch

try:
    torch.nn.functional.conv3d(torch.ones(2, 3, 8, 8, 8), torch.ones(4, 3, 3, 3, 3), stride=2**55, padding=1)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
