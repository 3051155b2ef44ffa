# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/84577"
# op = "avg_pool3d"
# cause = { stage = "forward", form = "out", layout.out = "gapped" }
# kind = "bug"
# workaround = "Give out= a contiguous tensor."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the averages are \\[3\\.0, 7\\.0, -1\\.0, -1\\.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""avg_pool3d writes to out= as if it were contiguous, so a strided target gets every other average."""

import torch


def pool(step, device):
    volume = torch.tensor([2.0, 4.0, 4.0, 6.0, 6.0, 8.0, 8.0, 10.0], device=device).view(1, 1, 1, 1, 8)
    target = torch.full((1, 1, 1, 1, 4 * step), -1.0, device=device)[..., ::step]
    torch.nn.functional.avg_pool3d(volume, (1, 1, 2), out=target)
    got = target.flatten().tolist()
    assert got == [3, 5, 7, 9], f"the averages are {got}, but should be [3, 5, 7, 9]"


def trigger(device):
    pool(2, device)


def control(device):
    pool(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
