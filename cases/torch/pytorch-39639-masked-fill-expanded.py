# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/39639"
# op = "masked_fill"
# cause = { stage = "forward", form = "in-place", layout.x = "repeated" }
# kind = "bug"
# workaround = "Use masked_fill(), which returns a new tensor."
# symptom = { outcome = "wrong-result", patterns = ["without a warning, filling one element gave \\[9.0, 9.0, 9.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""masked_fill_ on an expanded tensor silently fills every element that shares memory with a masked one.

Later releases still fill them, but warn, and that counts as the fix.
"""

import warnings

import torch


def fill(values):
    mask = torch.tensor([False, False, True], device=values.device)
    overlaps = values.stride() == (0,)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            values.masked_fill_(mask, 9.0)
        except RuntimeError as error:
            if overlaps and "single memory location" in str(error):
                return  # refusing the overlap is right
            raise
    if overlaps and any("expanded tensors" in str(warning.message) for warning in caught):
        return
    assert values.tolist() == [1, 1, 9], f"without a warning, filling one element gave {values.tolist()}"


def trigger(device):
    fill(torch.ones(1, device=device).expand(3))


def control(device):
    fill(torch.ones(1, device=device).repeat(3))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
