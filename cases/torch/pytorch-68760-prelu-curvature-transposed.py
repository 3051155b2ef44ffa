# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/68760"
# op = "prelu"
# workaround = "Make the incoming gradient contiguous."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[\\[1\\.0, 1\\.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With a weight for each channel, the double backward of prelu loses the term of a transposed incoming gradient."""

import torch
import torch.nn.functional as F


def differentiate(arrange, device):
    x = torch.tensor([[-1.0, 2.0], [3.0, -4.0]], device=device, requires_grad=True)
    incoming = arrange(torch.ones(2, 2, device=device).t()).requires_grad_()
    y = F.prelu(x, torch.tensor([0.5, 0.5], device=device))
    (slope,) = torch.autograd.grad(y, x, incoming, create_graph=True)
    got = torch.autograd.grad((slope + incoming).sum(), incoming)[0].tolist()  # 1 more than the slope of prelu
    assert got == [[1.5, 2], [2, 1.5]], f"the gradient is {got}, but should be [[1.5, 2], [2, 1.5]]"


def trigger(device):
    differentiate(lambda gradient: gradient, device)


def control(device):
    differentiate(torch.Tensor.contiguous, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
