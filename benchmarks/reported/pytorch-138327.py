"""asin of a complex number with a large real part and no imaginary part is wrong."""

import cmath

import torch

z = complex(-5e17, 0)
got = torch.asin(torch.full((16,), z, dtype=torch.complex128))
assert abs(got[0].item() - cmath.asin(z)) < 1e-6, got[0]
