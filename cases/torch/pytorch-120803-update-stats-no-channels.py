# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/120803"
# op = "batch_norm_update_stats"
# workaround = "Skip the call when the input has no channels."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"] }
# ///
"""batch_norm_update_stats divides by the number of channels, so an input with none kills the process."""

import torch


def measure(channels, device):
    batch = torch.ones(3, channels, device=device)
    try:
        got = torch.batch_norm_update_stats(batch, None, None, 0.1)[0].tolist()
    except RuntimeError as error:
        if channels or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [1] * channels, f"the means are {got}, but should be {[1] * channels}"


def trigger(device):
    measure(0, device)


def control(device):
    measure(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
