# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "xlogy"
# workaround = "Keep zeros and whole numbers out of x and y."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""xlogy, when x holds zeros and whole numbers, y holds zeros and whole numbers: y.grad holds nan, but should hold 0
by finite differences.
"""

import numpy as np
import torch


def trigger(device):
    x = torch.tensor([[[-4.0], [0.0]], [[1.0], [3.0]], [[-2.0], [4.0]], [[3.0], [0.0]], [[0.0], [-2.0]]], dtype=torch.float64)
    y = torch.tensor([[[2.0], [2.0]], [[2.0], [3.0]], [[1.0], [0.0]], [[1.0], [2.0]], [[0.0], [4.0]]], dtype=torch.float64)
    y.requires_grad_()
    result = torch.xlogy(x, y)
    gradient = torch.tensor([[[-0.375], [-3.875]], [[2.625], [3.125]], [[-2.375], [2.125]], [[0.625], [1.125]], [[3.625], [0.125]]], dtype=torch.float64)
    result.backward(gradient)
    np.testing.assert_allclose(np.ravel(y.grad.tolist())[8], 0.0, rtol=0, atol=5e-05)  # by finite differences


def control(device):
    x = torch.tensor([[[-3.75], [1.75]], [[1.25], [2.75]], [[-1.75], [3.75]], [[3.25], [-3.25]], [[0.25], [-2.25]]], dtype=torch.float64)
    y = torch.tensor([[[2.3125], [1.5625]], [[1.8125], [3.0625]], [[1.3125], [0.5625]], [[0.8125], [2.0625]], [[0.3125], [3.5625]]], dtype=torch.float64)
    y.requires_grad_()
    result = torch.xlogy(x, y)
    gradient = torch.tensor([[[-0.375], [-3.875]], [[2.625], [3.125]], [[-2.375], [2.125]], [[0.625], [1.125]], [[3.625], [0.125]]], dtype=torch.float64)
    result.backward(gradient)
    np.testing.assert_allclose(y.grad.tolist(), [[[0.6081081], [-4.34]], [[1.8103448], [2.8061225]], [[3.1666667], [14.166667]], [[2.5], [-1.7727273]], [[2.9], [-0.078947365]]], rtol=1.1e-05, atol=0.00015)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
