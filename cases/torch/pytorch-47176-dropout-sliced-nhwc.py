# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/47176"
# op = "dropout"
# cause = { stage = "forward", layout.x = ["permuted", "gapped"] }
# kind = "bug"
# workaround = "Call .contiguous() on the input."
# devices = ["cuda"]
# symptom = { outcome = "wrong-result", patterns = ["dropout moved \\d+ of the elements that it kept"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""For a sliced channels_last input, CUDA's dropout writes a channels_last output in contiguous order."""

import torch
import torch.nn.functional as F


def drop(images):
    torch.manual_seed(0)
    images.copy_(torch.arange(1.0, 73.0).reshape(2, 3, 4, 3))
    output = F.dropout(images, 0.5, training=True)
    kept = output != 0
    assert kept.any(), "dropout kept nothing"
    moved = (output[kept] != 2 * images[kept]).sum().item()
    assert moved == 0, f"dropout moved {moved} of the elements that it kept"


def trigger(device):
    drop(torch.full((2, 4, 6, 3), -99.0, device=device).permute(0, 3, 1, 2)[..., ::2])


def control(device):
    drop(torch.full((2, 3, 4, 6), -99.0, device=device)[..., ::2])


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
