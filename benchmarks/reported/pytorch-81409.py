"""adaptive_avg_pool2d reads past its input for some large sizes, as its window bounds are rounded."""

import torch

# The last row lies outside the input, so it must never be averaged in.
memory = torch.ones(1, 5878, 4)
memory[:, -1] = 1000
got = torch.nn.functional.adaptive_avg_pool2d(memory[:, :-1], (2855, 1))
assert got.max() == 1, got.max()
