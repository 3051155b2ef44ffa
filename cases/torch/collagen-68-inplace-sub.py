# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/MIPT-Oulu/Collagen/issues/68"
# op = "sub"
# kind = "misuse"
# workaround = "Call .float() on the image before scaling or normalising it."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["output with device \\S+ and dtype Byte doesn't match the desired device \\S+ and dtype Float", "result type Float can't be cast to the desired output type Byte"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Normalising a uint8 image in place is refused, because the float result cannot be stored in it.

The image is still uint8 because of the division before it: see collagen-68-uint8-div. Convert it to float first.
"""

import torch


def normalise(dtype, device):
    image = torch.tensor([[200, 100]], dtype=dtype, device=device)
    mean = torch.tensor([[0.5, 0.5]], device=device)
    image.sub_(mean)


def trigger(device):
    normalise(torch.uint8, device)


def control(device):
    normalise(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
