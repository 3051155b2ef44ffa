"""lcm crashes when out has more dimensions than the result and must be resized."""

import torch

try:
    torch.lcm(torch.tensor(6), torch.tensor([4]), out=torch.zeros(2, 3, 4, dtype=torch.long))
except (RuntimeError, IndexError, ValueError) as error:
    assert "INTERNAL ASSERT" not in str(error), error
