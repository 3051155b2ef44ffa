# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/45113"
# op = "sspaddmm"
# workaround = "Rebuild the sparse matrix from contiguous indices."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the matrix times the identity is"] }
# observed.cpu = { reproduced = ["1.7.1"], ok = ["1.2.0", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""sspaddmm reads the indices of a sparse matrix as if they were contiguous, which those from to_sparse are not."""

import torch


def multiply(rebuild, device):
    matrix = torch.tensor([[1.0, 2.0], [3.0, 4.0]], device=device).to_sparse()
    if rebuild:
        matrix = torch.sparse_coo_tensor(matrix.indices().contiguous(), matrix.values(), (2, 2)).coalesce()
    zeros = torch.zeros(2, 2, device=device).to_sparse()
    got = torch.sspaddmm(zeros, matrix, torch.eye(2, device=device)).to_dense().tolist()
    assert got == [[1, 2], [3, 4]], f"the matrix times the identity is {got}, but should be [[1, 2], [3, 4]]"


def trigger(device):
    multiply(False, device)


def control(device):
    multiply(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
