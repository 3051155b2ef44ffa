"""rrelu in training gives a wrong gradient under non-reentrant checkpointing, as it saves its noise too early."""

import torch
from torch.utils.checkpoint import checkpoint

x = torch.full((64,), -1.0, requires_grad=True)
y = checkpoint(lambda t: torch.nn.functional.rrelu(t, training=True), x, use_reentrant=False)
y.sum().backward()
assert torch.allclose(x.grad, -y.detach()), (x.grad[:4], y[:4])
