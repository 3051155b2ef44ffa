# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# op = "rnnt_loss_smoothed"
# workaround = "Cast lm and am to float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""rnnt_loss_smoothed, when lm holds values far from 0, lm has shape (1, 2, 2), am has shape (1, 2, 2), symbols has
shape (1, 1): result holds 191.167, but should hold 193.039 as in a wider dtype (off by 0.97%).
"""

import k2
import numpy as np
import torch


def trigger(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]])
    am = torch.tensor([[[0.625, -0.875], [-0.375, 2.125]]])
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    result = k2.rnnt_loss_smoothed(lm, am, symbols, termination_symbol)
    np.testing.assert_allclose(result.tolist(), 193.03864, rtol=8.4e-06, atol=0.014)  # as in a wider dtype


def control(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]], dtype=torch.float64)
    am = torch.tensor([[[0.625, -0.875], [-0.375, 2.125]]], dtype=torch.float64)
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    result = k2.rnnt_loss_smoothed(lm, am, symbols, termination_symbol)
    np.testing.assert_allclose(result.tolist(), 193.03864, rtol=8.4e-06, atol=0.014)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
