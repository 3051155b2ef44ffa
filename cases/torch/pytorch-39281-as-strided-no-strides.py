# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/39281"
# op = "as_strided"
# kind = "bug"
# workaround = "Give one stride for each size."
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""as_strided does not check that there is a stride for each size, and reads from an empty list of strides."""

import torch


def view(strides, device):
    values = torch.arange(4.0, device=device)
    try:
        got = values.as_strided((2,), strides).tolist()
    except RuntimeError as error:
        if not strides and "stride" in str(error):
            return  # refusing is right
        raise
    assert got == [0, 2], f"with the strides {strides}, the view holds {got}"


def trigger(device):
    view((), device)


def control(device):
    view((2,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
