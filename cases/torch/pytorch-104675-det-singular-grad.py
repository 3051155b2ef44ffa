# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/104675"
# op = "det"
# cause = { stage = "backward", zeros = true }
# workaround = "Add a small multiple of the identity to the matrix."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1"] }
# ///
"""At a singular matrix, the gradient of det is zero instead of the matrix of cofactors."""

import torch


def differentiate(corner, device):
    matrix = torch.tensor([[corner, 5.0], [0.0, 4.0]], device=device, requires_grad=True)
    torch.det(matrix).backward()
    got, want = matrix.grad, torch.tensor([[4.0, 0.0], [-5.0, corner]], device=device)
    assert torch.allclose(got, want, atol=1e-3), f"the gradient is {got.tolist()}, but should be {want.tolist()}"


def trigger(device):
    differentiate(0.0, device)


def control(device):
    differentiate(0.001, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
