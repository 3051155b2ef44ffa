# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/81409"
# op = "adaptive_avg_pool2d"
# cause = { stage = "forward", long = true, shape = true }
# workaround = "Average slices whose bounds are computed with integers."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the last average of zeros is 300"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""adaptive_avg_pool2d computes its windows in float32, so on a long axis the last one can reach past the input."""

import torch
import torch.nn.functional as F


def pool(height, device):
    memory = torch.zeros(1, height + 1, 1, device=device)
    memory[0, height] = 900  # lies just past the input
    got = F.adaptive_avg_pool2d(memory[:, :height], (3001, 1))[0, -1].item()
    assert got == 0, f"the last average of zeros is {got}, but should be 0"


def trigger(device):
    pool(5591, device)


def control(device):
    pool(5590, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
