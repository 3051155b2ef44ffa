# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/CambioML/pykoi/pull/69"
# op = "Adam"
# cause = { stage = "forward", dtype = "float16", zeros = true }
# kind = "bug"
# workaround = "Keep the parameters in float32."
# symptom = { outcome = "wrong-result", patterns = ["after a step with a gradient of 0, a weight of 3 is nan"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The default eps of Adam rounds to 0 in float16, so a weight whose gradient is 0 becomes NaN."""

import sys

import torch


def step(dtype, device):
    weight = torch.tensor([3.0], device=device).to(dtype).requires_grad_()
    weight.grad = torch.zeros(1, device=device).to(dtype)
    try:
        torch.optim.Adam([weight]).step()
    except RuntimeError as error:
        if "not implemented for 'Half'" in str(error):
            sys.exit(77)
        raise
    assert weight.item() == 3, f"after a step with a gradient of 0, a weight of 3 is {weight.item()}"


def trigger(device):
    step(torch.float16, device)


def control(device):
    step(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
