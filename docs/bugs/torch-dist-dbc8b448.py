# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Expected isFloatingType\\(grad\\.scalar_type\\(\\)\\) \\|\\| \\(input_is_complex == grad_is_complex\\) to be true, but got false"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""dist, when x is complex64, y is float32: backward raises RuntimeError: Expected
isFloatingType(grad.scalar_type()) || (input_is_complex == grad_is_complex) to be true, but got false.  (Could this
error message be improved?  If so, please report an enhancement request to PyTorch.).
"""

import torch


def compute(x):
    y = torch.tensor(0.625, dtype=torch.float32)
    p = 2
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    y.requires_grad_()
    result = torch.dist(x, y, p)
    result.backward(gradient)
    print(y.grad)


def trigger(device):
    x = torch.tensor(-3.75+1.75j, dtype=torch.complex64)
    compute(x)


def control(device):
    x = torch.tensor(-3.75, dtype=torch.float32)
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
