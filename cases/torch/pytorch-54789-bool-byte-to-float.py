# /// script
# dependencies = ["numpy", "torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/54789"
# op = "to"
# cause = { stage = "forward", dtype = "bool", values = true }
# workaround = "Rebuild the NumPy mask with mask.view(np.uint8) != 0."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["as floats, the mask is \\[255"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""A NumPy mask that stores True as the byte 255 converts to the float 255 instead of 1."""

import numpy as np
import torch


def convert(mask, device):
    got = torch.from_numpy(mask).to(device).float().tolist()
    assert got == [1, 0], f"as floats, the mask is {got}, but should be [1, 0]"


def trigger(device):
    convert(np.array([255, 0], np.uint8).view(bool), device)


def control(device):
    convert(np.array([255, 0], np.uint8) != 0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
