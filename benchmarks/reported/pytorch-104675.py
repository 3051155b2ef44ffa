"""The gradient of det at a singular matrix is zero and not the matrix of cofactors."""

import torch

a = torch.tensor([[0.0, 2.0], [0.0, 3.0]], requires_grad=True)
torch.det(a).backward()
assert torch.allclose(a.grad, torch.tensor([[3.0, 0.0], [-2.0, 0.0]]), atol=1e-4), a.grad
