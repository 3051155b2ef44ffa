# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/175754"
# op = "layer_norm"
# workaround = "Write the normalisation out with mean and sqrt."
# symptom = { outcome = "wrong-result", patterns = ["derivative 3 is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1"] }
# ///
"""The double backward of layer_norm holds the saved mean and variance constant, so a third derivative is wrong."""

import torch
import torch.nn.functional as F


def derive(order, want, device):
    t = torch.tensor(1.0, dtype=torch.float64, device=device, requires_grad=True)
    y = F.layer_norm(torch.stack([t, -t]), (2,), eps=1.0)[0]  # t / sqrt(t * t + 1)
    for taken in range(order):
        try:
            (y,) = torch.autograd.grad(y, t, create_graph=True)
        except RuntimeError:
            if taken < 2:
                raise
            return  # refusing the third derivative is a right answer
    assert abs(y.item() - want) < 1e-9, f"derivative {order} is {y.item()}, but should be {want}"


def trigger(device):
    derive(3, 9 / 2**3.5, device)


def control(device):
    derive(2, -3 / 2**2.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
