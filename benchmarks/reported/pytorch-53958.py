"""sgn of an infinite complex number differs between the vectorized and the scalar loop."""

import torch

x = torch.full((32,), complex(0, float("inf")))
many, one = torch.view_as_real(torch.sgn(x))[0], torch.view_as_real(torch.sgn(x[:1]))[0]
assert torch.allclose(many, one, equal_nan=True), (many, one)
