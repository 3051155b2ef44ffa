"""normalize with a large p gives NaN for complex input where the same real values give none."""

import torch

x = torch.tensor([[0.5, 1.6], [0.25, 0.75], [1.0, 2.5]]).repeat(8, 1)
got = torch.nn.functional.normalize(x.to(torch.complex64), p=200)
assert not torch.nn.functional.normalize(x, p=200).isnan().any()
assert not got.isnan().any(), got
