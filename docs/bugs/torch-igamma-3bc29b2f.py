# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "NotImplementedError", patterns = ["\"add_stub\" not implemented for 'UInt16'"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""igamma, when x is uint16, y is float32: backward raises NotImplementedError: 'add_stub' not implemented for
'UInt16'. No variation of the call passes, so the control stops short of the failing step.
"""

import torch


def compute():
    x = torch.tensor(1, dtype=torch.uint16)
    y = torch.tensor(2.3125, dtype=torch.float32)
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    y.requires_grad_()
    result = torch.igamma(x, y)
    result.backward(gradient)
    print(y.grad)


def compute_2():
    x = torch.tensor(1, dtype=torch.uint16)
    y = torch.tensor(2.3125, dtype=torch.float32)
    result = torch.igamma(x, y)
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
