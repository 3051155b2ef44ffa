# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# op = "get_rnnt_logprobs"
# workaround = "Cast lm and am to float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""get_rnnt_logprobs, when lm holds values far from 0, am holds values far from 0: result holds -264.664, but should
hold -256 as in a wider dtype (off by 3.4%).
"""

import k2
import numpy as np
import torch


def trigger(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]])
    am = torch.tensor([[[40.0, -56.0], [-24.0, 136.0]]])
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    of_symbols = False
    px, py = k2.get_rnnt_logprobs(lm, am, symbols, termination_symbol)
    result = px.clamp(min=-1e4) if of_symbols else py
    np.testing.assert_allclose(result.tolist(), [[[-256.0, -512.0], [-0.6931472, -256.0]]], rtol=8.4e-06, atol=0.033)  # as in a wider dtype


def control(device):
    lm = torch.tensor([[[-240.0, 112.0], [80.0, 176.0]]], dtype=torch.float64)
    am = torch.tensor([[[40.0, -56.0], [-24.0, 136.0]]], dtype=torch.float64)
    symbols = torch.tensor([[1]])
    termination_symbol = 0
    of_symbols = False
    px, py = k2.get_rnnt_logprobs(lm, am, symbols, termination_symbol)
    result = px.clamp(min=-1e4) if of_symbols else py
    np.testing.assert_allclose(result.tolist(), [[[-256.0, -512.0], [-0.6931472, -256.0]]], rtol=8.4e-06, atol=0.033)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
