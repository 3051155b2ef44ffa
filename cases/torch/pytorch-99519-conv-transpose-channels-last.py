# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/99519"
# op = "conv_transpose2d"
# cause = { stage = "forward", layout.weight = "permuted", shape = true }
# workaround = "Leave the weight in the default layout."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the largest error is"] }
# observed.cpu = { reproduced = ["2.0.1"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""conv_transpose2d with one input channel returns garbage when a 5 by 5 weight is channels-last."""

import torch
import torch.nn.functional as F


def spread(channels_last, device):
    weight = torch.arange(1.0, 51.0, device=device)
    weight = weight.view(1, 5, 5, 2).permute(0, 3, 1, 2) if channels_last else weight.view(1, 2, 5, 5)
    image = torch.zeros(1, 1, 2, 2, device=device)
    image[0, 0, 0, 0] = 1  # copies the weight to the top left corner
    got = F.conv_transpose2d(image, weight, torch.zeros(2, device=device))
    error = (got - F.pad(weight, (0, 1, 0, 1))).abs().max().item()
    assert error < 1e-3, f"the largest error is {error}, but should be 0"


def trigger(device):
    spread(True, device)


def control(device):
    spread(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
