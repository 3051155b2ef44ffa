# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/136532"
# op = "Beta"
# workaround = "Draw such samples with numpy.random.Generator.beta."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the share of samples in the middle half is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With tiny concentrations, both gamma draws behind a Beta sample underflow, so it is 0.5 instead of near 0 or 1."""

import torch
from torch import distributions


def draw(concentration, device):
    torch.manual_seed(0)
    concentration = torch.tensor(concentration, device=device)
    samples = distributions.Beta(concentration, concentration).sample((2000,))
    got = ((samples - 0.5).abs() < 0.25).float().mean().item()  # the probability is about 1.1 * concentration
    assert got < 0.1, f"the share of samples in the middle half is {got}, but should be below 0.1"


def trigger(device):
    draw(1e-4, device)


def control(device):
    draw(0.05, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
