# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/106051"
# op = "copy"
# cause = { stage = "forward", form = "in-place", dtype = "complex", layout.src = "conjugate", shared = "src" }
# kind = "bug"
# workaround = "Call .resolve_conj() on the source."
# symptom = { outcome = "wrong-result", patterns = ["the conjugate of 1\\+2j is \\(1\\+2j\\)"] }
# observed.cpu = { reproduced = ["2.0.1"], ok = ["1.7.1", "1.12.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""copy_ skips a source with the target's own memory and strides, overlooking that it is lazily conjugated."""

import sys

import torch


def conjugate(shared, device):
    if not hasattr(torch.Tensor, "conj"):
        sys.exit(77)
    values = torch.tensor([1 + 2j], device=device)
    source = values if shared else values.clone()
    values[:] = source.conj()
    assert values.item() == 1 - 2j, f"the conjugate of 1+2j is {values.item()}"


def trigger(device):
    conjugate(True, device)


def control(device):
    conjugate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
