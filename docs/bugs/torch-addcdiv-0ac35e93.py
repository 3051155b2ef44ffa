# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast z to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["result type Float can't be cast to the desired output type Long"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""addcdiv, when x is float32, y is float32, z is int64: backward raises RuntimeError: result type Float can't be
cast to the desired output type Long.
"""

import torch


def compute():
    x = torch.tensor(-3.75, dtype=torch.float32)
    y = torch.tensor(0.625, dtype=torch.float32)
    z = torch.tensor(-6, dtype=torch.int64)
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    y.requires_grad_()
    result = torch.addcdiv(x, y, z, value=2)
    result.backward(gradient)
    print(y.grad)


def compute_2():
    x = torch.tensor(-3.75, dtype=torch.float32)
    y = torch.tensor(0.625, dtype=torch.float32)
    z = torch.tensor(-2.625, dtype=torch.float32)
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    y.requires_grad_()
    z.requires_grad_()
    result = torch.addcdiv(x, y, z, value=2)
    result.backward(gradient)
    print(y.grad, z.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
