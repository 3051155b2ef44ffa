"""The product of two CSR matrices has uninitialized row offsets when the operands are empty."""

import torch

a, b = torch.zeros(3, 0).to_sparse_csr(), torch.zeros(0, 4).to_sparse_csr()
for _ in range(50):
    torch.full((4,), 77)  # Leaves freed memory that is not zero.
    offsets = torch.matmul(a, b).crow_indices().tolist()
    assert offsets == [0, 0, 0, 0], offsets
