"""sign of NaN is zero, where NumPy gives NaN."""

import torch

got = torch.sign(torch.tensor([-2.0, float("nan")]))
assert got[0] == -1 and got[1].isnan(), got
