# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Tensor must have a storage_offset divisible by \\d+"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""view_as_real, when gradient is offset: backward raises RuntimeError: Tensor must have a storage_offset divisible
by 2.
"""

import torch


def compute(gradient):
    x = torch.tensor(-3.75+1.75j, dtype=torch.complex64)
    x.requires_grad_()
    result = torch.view_as_real(x)
    result.backward(gradient)
    print(x.grad)


def trigger(device):
    gradient = torch.tensor([99.0, 99.0, 99.0, -0.375, -3.875, 99.0, 99.0], dtype=torch.float32).as_strided((2,), (1,), 3)
    compute(gradient)


def control(device):
    gradient = torch.tensor([-0.375, -3.875], dtype=torch.float32)
    compute(gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
