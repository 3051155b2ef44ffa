"""addr with a complex input turns an infinite outer product into a NaN real part."""

import torch

base = torch.full((1, 2), 2.0, dtype=torch.complex64)
got = torch.addr(base, torch.tensor([float("inf")]), torch.tensor([3.0, 5.0]))
assert (got.real == float("inf")).all(), got
