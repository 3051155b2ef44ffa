"""scatter_reduce with amax gives a gradient to elements of src that a smaller index leaves out."""

import torch

src = torch.tensor([5.0, 5.0, 5.0], requires_grad=True)
torch.scatter_reduce(torch.zeros(2), 0, torch.tensor([1]), src, "amax").sum().backward()
assert src.grad.tolist() == [1, 0, 0], src.grad
