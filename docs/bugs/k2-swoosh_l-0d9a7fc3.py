# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""swoosh_l, when the dtype is float16: result is float32, but should be float16. No variation of the call passes,
so the control stops short of the failing step.
"""

import k2
import torch


def compute():
    x = torch.tensor([-3.75], dtype=torch.float16)
    result = k2.swoosh_l(x)
    assert result.dtype == x.dtype, result.dtype


def compute_2():
    x = torch.tensor([-3.75], dtype=torch.float16)
    result = k2.swoosh_l(x)
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
