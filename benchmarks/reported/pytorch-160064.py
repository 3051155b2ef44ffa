"""With one head fully masked, MultiheadAttention gives NaN only if it is asked for the weights."""

import torch

layer, x = torch.nn.MultiheadAttention(4, 2), torch.rand(3, 1, 4)
mask = torch.zeros(2, 3, 3, dtype=torch.bool)
mask[1] = True
plain, weighted = (layer(x, x, x, attn_mask=mask, need_weights=flag)[0] for flag in (False, True))
assert torch.allclose(plain, weighted, atol=1e-5, equal_nan=True), (plain, weighted)
