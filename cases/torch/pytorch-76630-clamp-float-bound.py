# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/76630"
# op = "clamp"
# cause = { stage = "forward", dtype = "integer", parameter = "min" }
# kind = "bug"
# workaround = "Convert the input to the dtype of the bounds first."
# symptom = { outcome = "wrong-result", patterns = ["clamped to at least 1.5, \\[0, 5\\] is \\[1, 5\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""clamp casts its bounds to the input's dtype instead of promoting, so an integer can come out below the minimum."""

import torch


def clamp(dtype, device):
    values = torch.tensor([0, 5], dtype=dtype, device=device)
    got = values.clamp(min=1.5).tolist()
    assert got == [1.5, 5], f"clamped to at least 1.5, [0, 5] is {got}"


def trigger(device):
    clamp(torch.int64, device)


def control(device):
    clamp(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
