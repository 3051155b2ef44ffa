"""exp of a complex infinity on the real axis has a NaN imaginary part where it should be 0."""

import torch

got = torch.exp(torch.full((16,), complex(float("inf"), 0), dtype=torch.complex128))
assert (got.real == float("inf")).all() and (got.imag == 0).all(), got[0]
