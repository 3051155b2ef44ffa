# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# op = "rnnt_loss_simple"
# workaround = "Cast lm and am to float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""rnnt_loss_simple, when lm holds values far from 0, am holds values far from 0: result holds 273.327, but should
hold 256.693 as in a wider dtype (off by 6.5%).
"""

import k2
import numpy as np
import torch


def trigger(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]])
    am = torch.tensor([[[40.0, -56.0], [-24.0, 136.0]]])
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    result = k2.rnnt_loss_simple(lm, am, symbols, termination_symbol)
    np.testing.assert_allclose(result.tolist(), 256.69315, rtol=8.4e-06, atol=0.014)  # as in a wider dtype


def control(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]], dtype=torch.float64)
    am = torch.tensor([[[40.0, -56.0], [-24.0, 136.0]]], dtype=torch.float64)
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    result = k2.rnnt_loss_simple(lm, am, symbols, termination_symbol)
    np.testing.assert_allclose(result.tolist(), 256.69315, rtol=8.4e-06, atol=0.014)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
