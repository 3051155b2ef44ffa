# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/136258"
# op = "to"
# kind = "bug"
# workaround = "Keep the parameter in the COO layout."
# symptom = { outcome = "wrong-result", patterns = ["the parameter is torch.float64, and its values are torch.float32"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Module.to relabels a sparse CSR parameter, but leaves the values inside it unconverted.

The report moves the module to another device. A change of dtype shows the same fault without one.
"""

import sys

import torch


def convert(sparsify, device):
    if not hasattr(torch.Tensor, "to_sparse_csr"):
        sys.exit(77)
    layer = torch.nn.Module()
    layer.weight = torch.nn.Parameter(sparsify(torch.eye(3, device=device)))
    weight = layer.to(torch.float64).weight.detach()
    outer, inner = weight.dtype, weight.values().dtype
    assert outer == inner == torch.float64, f"the parameter is {outer}, and its values are {inner}"


def trigger(device):
    convert(lambda matrix: matrix.to_sparse_csr(), device)


def control(device):
    convert(lambda matrix: matrix.to_sparse(), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
