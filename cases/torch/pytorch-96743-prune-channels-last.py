# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/96743"
# op = "l1_unstructured"
# kind = "bug"
# workaround = "Prune while the module is in contiguous_format."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible with input tensor's size and stride"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""prune.l1_unstructured calls view on the weight, which fails if that is channels_last."""

import sys

import torch


def thin(channels_last, device):
    try:
        from torch.nn.utils.prune import l1_unstructured
    except ImportError:
        sys.exit(77)
    layer = torch.nn.Conv2d(2, 1, 2, bias=False)
    layer.weight.data = torch.arange(1.0, 9.0).view(1, 2, 2, 2)
    layer.to(device, memory_format=torch.channels_last if channels_last else torch.contiguous_format)
    l1_unstructured(layer, "weight", amount=3)
    got = layer.weight.flatten().tolist()
    assert got == [0, 0, 0, 4, 5, 6, 7, 8], f"the pruned weight is {got}"


def trigger(device):
    thin(True, device)


def control(device):
    thin(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
