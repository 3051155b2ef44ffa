# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/186256"
# op = "batch_norm"
# workaround = "Write the normalisation out with mean and sqrt."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["derivative 3 is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""The double backward of batch_norm holds the batch's mean and variance constant, so a third derivative is wrong."""

import torch
import torch.nn.functional as F


def derive(order, want, device):
    t = torch.tensor(1.0, dtype=torch.float64, device=device, requires_grad=True)
    batch = torch.stack([t, -t]).reshape(2, 1)
    y = F.batch_norm(batch, None, None, training=True, eps=3.0)[0, 0]  # t / sqrt(t * t + 3)
    for taken in range(order):
        try:
            (y,) = torch.autograd.grad(y, t, create_graph=True)
        except RuntimeError:
            if taken < 2:
                raise
            return  # refusing the third derivative is a right answer
    assert abs(y.item() - want) < 1e-9, f"derivative {order} is {y.item()}, but should be {want}"


def trigger(device):
    derive(3, 9 / 128, device)


def control(device):
    derive(2, -9 / 32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
