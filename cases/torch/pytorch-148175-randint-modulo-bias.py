# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/148175"
# op = "randint"
# cause = { stage = "forward", parameter = "high" }
# workaround = "Draw from a range above 2**32 that is a multiple of the wanted one, and take the remainder."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the lowest third is 0\\.[45]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"] }
# ///
"""randint reduces 32 random bits modulo a range just below 2**32, which makes the low numbers twice as likely."""

import torch


def draw(third, device):
    torch.manual_seed(0)
    got = (torch.randint(0, 3 * third, (20000,), device=device) < third).double().mean().item()
    assert abs(got - 1 / 3) < 0.03, f"the share of the lowest third is {got:.2f}, but should be 0.33"


def trigger(device):
    draw(2**30, device)


def control(device):
    draw(2**40, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
