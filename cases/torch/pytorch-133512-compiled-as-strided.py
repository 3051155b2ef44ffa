# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/133512"
# op = "as_strided_copy"
# kind = "bug"
# workaround = "Pass the compiled function a contiguous input."
# symptom = { outcome = "wrong-result", patterns = ["compiled, it gives \\[2.0, 20.0\\]"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""After an in-place update, torch.compile packs a stepped input, so as_strided_copy reads other elements than eagerly."""

import sys

import torch


def double_then_pick(values):
    values.mul_(2)
    return torch.as_strided_copy(values, (2,), (3,))


def compare(make):
    try:
        torch.compile(abs, backend="eager")
    except (AttributeError, RuntimeError):  # no compiler, or none for this Python
        sys.exit(77)
    torch._dynamo.reset()
    want = double_then_pick(make()).tolist()
    got = torch.compile(double_then_pick, backend="aot_eager")(make()).tolist()
    assert got == want, f"compiled, it gives {got}, and eagerly {want}"


def trigger(device):
    compare(lambda: torch.arange(1.0, 19.0, device=device)[::3])


def control(device):
    compare(lambda: torch.arange(1.0, 19.0, device=device)[::3].contiguous())


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
