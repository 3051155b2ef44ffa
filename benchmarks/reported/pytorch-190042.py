"""floor_divide of the smallest int32 by -1 kills the process with SIGFPE."""

import torch

lowest = torch.full((3,), torch.iinfo(torch.int32).min, dtype=torch.int32)
try:
    torch.floor_divide(lowest, torch.full_like(lowest, -1))
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
