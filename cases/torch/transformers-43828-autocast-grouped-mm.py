# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/huggingface/transformers/issues/43828"
# op = "_grouped_mm"
# kind = "bug"
# workaround = "Cast the input to the dtype of the weights."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["mat(_a|1) and mat(_b|2) to have the same dtype"] }
# observed.cpu = { reproduced = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Autocast does not cover _grouped_mm, which refuses the float32 input and bfloat16 weights that mm accepts there."""

import sys

import torch


def route(token_dtype, device):
    if not hasattr(torch, "_grouped_mm"):
        sys.exit(77)
    tokens = torch.ones(4, 8, dtype=token_dtype, device=device)
    experts = torch.ones(2, 8, 8, dtype=torch.bfloat16, device=device)
    experts[1] = 2
    ends = torch.tensor([1, 4], dtype=torch.int32, device=device)
    with torch.autocast(device, dtype=torch.bfloat16):
        try:
            got = torch._grouped_mm(tokens, experts, offs=ends)
        except NotImplementedError as error:
            if "'CPU' backend" in str(error):
                sys.exit(77)
            raise
        want = torch.cat([tokens[:1].mm(experts[0]), tokens[1:].mm(experts[1])])
    assert torch.equal(got, want), f"the first column is {got[:, 0].tolist()}"


def trigger(device):
    route(torch.float32, device)


def control(device):
    route(torch.bfloat16, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
