# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["false INTERNAL ASSERT FAILED at"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""renorm, when the dtype is uint16: forward raises RuntimeError: false INTERNAL ASSERT FAILED at
'/__w/pytorch/pytorch/aten/src/ATen/AccumulateType.cpp':23, please report a bug to PyTorch. Unrecognized ScalarType:
UInt16.
"""

import torch


def compute():
    x = torch.tensor([[1]], dtype=torch.uint16)
    dim = -1
    result = torch.renorm(x, 2.0, dim, 3.0)
    print(result)


def compute_2():
    x = torch.tensor([[-3.75]], dtype=torch.float32)
    dim = -1
    x.requires_grad_()
    result = torch.renorm(x, 2.0, dim, 3.0)
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
