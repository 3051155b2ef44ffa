# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/130346"
# op = "LBFGS"
# kind = "bug"
# workaround = "Make each parameter contiguous before building the optimizer."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""LBFGS calls view on each gradient, which fails for a parameter that is stored transposed."""

import torch


def fit(start):
    weight = start.requires_grad_()
    optimizer = torch.optim.LBFGS([weight], max_iter=5)

    def closure():
        optimizer.zero_grad()
        loss = (weight - 2).pow(2).sum()
        loss.backward()
        return loss

    optimizer.step(closure)
    assert (weight - 2).abs().max() < 1e-4, f"the weight is {weight.tolist()}"


def trigger(device):
    fit(torch.zeros(3, 2, device=device).t())


def control(device):
    fit(torch.zeros(2, 3, device=device))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
