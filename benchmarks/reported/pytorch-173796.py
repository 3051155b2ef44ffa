"""poisson_nll_loss has a NaN imaginary part when a complex input on the real axis overflows."""

import torch

got = torch.nn.functional.poisson_nll_loss(torch.tensor([120 + 0j]), torch.zeros(1))
assert got.imag == 0, got
