# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/descriptinc/descript-audio-codec/issues/81"
# op = "weight_norm"
# kind = "bug"
# workaround = "Detach layer.weight before copying: the next forward pass computes it again."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["support the deepcopy protocol"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""weight_norm leaves the computed weight on the module with its autograd history, so the module cannot be deep-copied."""

import copy

import torch


def duplicate(detach, device):
    layer = torch.nn.utils.weight_norm(torch.nn.Conv1d(1, 2, 3).to(device))
    if detach:
        layer.weight = layer.weight.detach()
    twin = copy.deepcopy(layer)
    signal = torch.ones(1, 1, 4, device=device)
    output = twin(signal)
    assert torch.equal(output, layer(signal)), "the copy gives another output"
    output.sum().backward()
    assert twin.weight_g.grad is not None, "the copy got no gradient"
    assert layer.weight_g.grad is None, "the gradient of the copy reached the original"


def trigger(device):
    duplicate(False, device)


def control(device):
    duplicate(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
