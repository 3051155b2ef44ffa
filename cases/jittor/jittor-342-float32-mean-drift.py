# /// script
# dependencies = ["jittor"]
#
# [tool.tensorcase]
# report = "https://github.com/Jittor/jittor/issues/342"
# op = "mean"
# cause = { stage = "forward", long = true }
# kind = "bug"
# workaround = "Call .float64() before .mean()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mean of float32 ones is [01]\\.\\d+"] }
# observed.cpu = { reproduced = ["1.3.8.5", "1.3.11.0"] }
# ///
"""mean adds its terms, each divided by the count, to a running float32 total, so rounding errors pile up.

There are enough terms here for the drift to show at any vector width.
"""

import jittor as jt


def average(dtype, device):
    jt.flags.use_cuda = int(device == "cuda")
    ones = jt.ones((3000, 3001), dtype)
    got = ones.mean().item()
    assert abs(got - 1) < 1e-4, f"the mean of {dtype} ones is {got}"


def trigger(device):
    average("float32", device)


def control(device):
    average("float64", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
