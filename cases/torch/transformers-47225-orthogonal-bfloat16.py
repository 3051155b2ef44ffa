# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/huggingface/transformers/issues/47225"
# op = "orthogonal_"
# kind = "bug"
# workaround = "Initialise a float32 tensor, and cast it afterwards."
# symptom = { outcome = "exception", type = ["RuntimeError", "NotImplementedError"], patterns = ["(geqrf|qr)_(cpu|cuda). not implemented for 'BFloat16'"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""init.orthogonal_ runs its QR decomposition in the weight's own dtype, and there is no kernel for bfloat16."""

import sys

import torch


def initialise(dtype, device):
    try:
        weight = torch.zeros(3, 3, dtype=torch.bfloat16, device=device).normal_()
    except RuntimeError as error:
        if "BFloat16" in str(error):
            sys.exit(77)
        raise
    torch.manual_seed(0)
    weight.copy_(torch.nn.init.orthogonal_(weight.to(dtype)))
    error = (weight.float() @ weight.float().t() - torch.eye(3, device=device)).abs().max().item()
    assert error < 0.02, f"the rows are {error} away from orthonormal"


def trigger(device):
    initialise(torch.bfloat16, device)


def control(device):
    initialise(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
