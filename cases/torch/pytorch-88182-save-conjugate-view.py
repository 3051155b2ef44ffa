# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/88182"
# op = "save"
# cause = { stage = "forward", layout.x = "conjugate" }
# workaround = "Call .resolve_conj() before saving."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loaded number is \\(3\\+4j\\)"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["1.7.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""torch.save drops the flag of a lazy conjugate, so the tensor loads with the sign of its imaginary part flipped."""

import io
import sys

import torch


def round_trip(lazy, device):
    if not hasattr(torch, "view_as_complex"):
        sys.exit(77)
    number = torch.tensor([3 + 4j], device=device).conj()
    file = io.BytesIO()
    torch.save(number if lazy else number.clone(), file)
    file.seek(0)
    got = torch.load(file).item()
    assert got == 3 - 4j, f"the loaded number is {got}, but should be (3-4j)"


def trigger(device):
    round_trip(True, device)


def control(device):
    round_trip(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
