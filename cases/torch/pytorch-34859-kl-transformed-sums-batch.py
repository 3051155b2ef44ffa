# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/34859"
# op = "kl_divergence"
# workaround = "Take the divergence of the base distributions, which a shared bijection keeps."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the divergences are"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The divergence of two transformed distributions with vector events is summed over the batch as well."""

import torch
from torch.distributions import ExpTransform, Independent, Normal, TransformedDistribution, kl_divergence


def diverge(transformed, device):
    means = torch.tensor([[2.0], [4.0]], device=device)
    pair = [Independent(Normal(centre, 1.0), 1) for centre in (means, 0 * means)]
    if transformed:
        pair = [TransformedDistribution(base, ExpTransform()) for base in pair]
    got = kl_divergence(*pair).tolist()
    assert got == [2, 8], f"the divergences are {got}, but should be [2, 8]"


def trigger(device):
    diverge(True, device)


def control(device):
    diverge(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
