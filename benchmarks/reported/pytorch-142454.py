"""max_pool1d crashes on a huge kernel size, padding and dilation."""

import torch

x = torch.ones(1, 2, 3, dtype=torch.float64)
try:
    torch.max_pool1d(x, [8608480567731124087], [], [1250999896764], [1250999896764], True)
except (RuntimeError, ValueError, IndexError, TypeError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
