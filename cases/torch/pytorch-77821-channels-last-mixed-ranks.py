# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/77821"
# op = "to"
# kind = "bug"
# workaround = "Convert only the 2-d layers to channels_last."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["required rank 4 tensor to use channels_last format"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.7.1"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Module.to(memory_format=torch.channels_last) skips weights of other ranks but not 5-d ones, so one Conv3d makes it fail."""

import sys

import torch


def convert(select, device):
    model = torch.nn.ModuleList([torch.nn.Conv1d(2, 2, 2), torch.nn.Conv2d(2, 2, 2), torch.nn.Conv3d(2, 2, 2)])
    try:
        select(model.to(device)).to(memory_format=torch.channels_last)
    except TypeError as error:
        if "invalid combination of arguments" in str(error):
            sys.exit(77)
        raise
    strides = model[1].weight.stride()
    assert strides == (8, 1, 4, 2), f"the strides of the 2-d layer's weight are {strides}"


def trigger(device):
    convert(lambda model: model, device)


def control(device):
    convert(lambda model: model[1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
