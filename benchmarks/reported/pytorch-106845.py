"""Complex division by infinity gives NaN in the vectorized loop, though zero for a single element."""

import torch

top = torch.full((16,), 3.0, dtype=torch.complex128)
bottom = torch.full((16,), float("inf"), dtype=torch.float64)
got = torch.div(top, bottom)
assert (got == 0).all(), (got[0], torch.div(top[:1], bottom[:1]))
