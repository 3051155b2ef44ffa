"""Attention in which one query may look at no key. Before 2.5, torch gives NaN there."""

import torch
import torch.nn.functional as F

x = F.layer_norm(F.linear(torch.randn(2, 2, 5, 8), torch.randn(8, 8)), (8,))

# The first position is padding.
mask = torch.ones(5, 5, dtype=torch.bool).tril()
mask[0] = False
mixed = F.scaled_dot_product_attention(x, x, x, attn_mask=mask)
print(F.gelu(mixed).mean().item())
