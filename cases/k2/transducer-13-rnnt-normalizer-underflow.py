# /// script
# dependencies = ["k2", "torch"]
#
# [tool.tensorcase]
# report = "https://github.com/awni/transducer/issues/13"
# op = "rnnt_loss_simple"
# cause = { stage = "forward", values = true }
# kind = "bug"
# workaround = "Cast am and lm to float64, which holds for logits up to about 700 apart."
# symptom = { outcome = "wrong-result", patterns = ["the loss is 97\\.29"] }
# observed.cpu = { reproduced = ["1.14", "1.16", "1.23.4"] }
# ///
"""rnnt_loss_simple is far off in float32 when am and lm strongly favour different symbols.

It exponentiates the two apart. Their product underflows, and the tiny number added to it becomes the normalizer.
"""

import math

import k2
import torch


def loss(dtype, device):
    am = torch.tensor([[[60.0, -60.0]] * 2], dtype=dtype, device=device)
    lm = -am  # so every joint logit is 0
    symbols, boundary = torch.tensor([[1]], device=device), torch.tensor([[0, 0, 1, 2]], device=device)
    got = k2.rnnt_loss_simple(lm, am, symbols, 0, boundary).item()
    want = math.log(4)  # two paths of three steps, each step with a probability of 1/2
    assert abs(got - want) < 1e-3, f"the loss is {got}, but should be {want}"


def trigger(device):
    loss(torch.float32, device)


def control(device):
    loss(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
