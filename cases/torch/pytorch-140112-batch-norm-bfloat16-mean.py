# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/140112"
# op = "batch_norm"
# workaround = "Normalise in float32, and cast the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the result is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""In bfloat16, batch_norm rounds the mean before it subtracts it, which shifts data that is far from 0."""

import torch
import torch.nn.functional as F


def normalise(low, device):
    x = torch.tensor([[low], [low + 0.125]], device=device).bfloat16()
    got = F.batch_norm(x, None, None, training=True).flatten().tolist()
    assert abs(got[0] + 1) < 0.05, f"the result is {got}, but should be about [-1, 1]"


def trigger(device):
    normalise(30.0, device)


def control(device):
    normalise(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
