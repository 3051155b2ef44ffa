# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/MIPT-Oulu/Collagen/issues/68"
# op = "div"
# cause = { stage = "forward", dtype = "integer", scalar = true }
# kind = "bug"
# workaround = "Call .float() on the image before dividing it by 255."
# symptom = { outcome = "wrong-result", patterns = ["200 / 255.0 is 0,"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""Dividing a uint8 image by 255.0 stays in uint8, so nearly every pixel silently becomes 0.

solt 0.1.9 scales images this way, and the normalisation that follows is what fails. Convert to float before dividing.
"""

import torch


def scale(dtype, device):
    pixel = torch.tensor([200], dtype=dtype, device=device).div(255.0).item()
    assert abs(pixel - 200 / 255) < 1e-6, f"200 / 255.0 is {pixel}, but should be 0.784"


def trigger(device):
    scale(torch.uint8, device)


def control(device):
    scale(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
