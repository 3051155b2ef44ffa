"""scaled_dot_product_attention lets a NaN in a masked key into its result."""

import torch

q, k, v = torch.ones(1, 3, 2), torch.ones(1, 3, 2), torch.ones(1, 3, 2)
k[0, 2] = float("nan")
got = torch.nn.functional.scaled_dot_product_attention(q, k, v, torch.tensor([[True, True, False]]))
assert torch.allclose(got, v), got
