# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/106789"
# op = "prod"
# cause = { stage = "backward", zeros = true }
# workaround = "Take the last element of cumprod."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mixed derivative is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"] }
# ///
"""When two factors are zero, the gradient of prod is a constant, so its second derivatives are lost."""

import torch


def differentiate(second, device):
    x = torch.tensor([0.0, second, 7.0], device=device, requires_grad=True)
    (slopes,) = torch.autograd.grad(x.prod() + (x * x).sum(), x, create_graph=True)
    got = torch.autograd.grad(slopes[0], x)[0][1].item()  # the squares add nothing to a mixed derivative
    assert got == 7, f"the mixed derivative is {got}, but should be the third factor, 7"


def trigger(device):
    differentiate(0.0, device)


def control(device):
    differentiate(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
