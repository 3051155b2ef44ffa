"""mul of a sparse and a dense tensor is wrong when the sparse one must be broadcast."""

import torch

column, row = torch.tensor([[1.0], [2.0]]), torch.tensor([[3.0, 4.0, 5.0]])
got = torch.mul(column.to_sparse(), row).to_dense()
assert torch.equal(got, column * row), got
