"""div by a number crashes when out has more dimensions than the result and must be resized."""

import torch

out = torch.zeros(4, 1, 1, 1)
torch.div(torch.tensor([6.0]), 2, out=out)
assert out.tolist() == [3.0], out
