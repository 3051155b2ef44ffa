# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "NotImplementedError", patterns = ["\"neg_cpu\" not implemented for 'UInt16'"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""atan2, when x is uint16, y is float32: backward raises NotImplementedError: 'neg_cpu' not implemented for
'UInt16'.
"""

import torch


def compute():
    x = torch.tensor(1, dtype=torch.uint16)
    y = torch.tensor(0.625, dtype=torch.float32)
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    y.requires_grad_()
    result = torch.atan2(x, y)
    result.backward(gradient)
    print(y.grad)


def compute_2():
    x = torch.tensor(-3.75, dtype=torch.float32)
    y = torch.tensor(0.625, dtype=torch.float32)
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    x.requires_grad_()
    y.requires_grad_()
    result = torch.atan2(x, y)
    result.backward(gradient)
    print(x.grad, y.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
