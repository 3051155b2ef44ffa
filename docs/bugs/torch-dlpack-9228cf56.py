# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""dlpack, when x is conjugate, the dtype is complex64: result holds -3.75-1.75j, but should hold -3.75+1.75j as
with contiguous operands.
"""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    import torch.utils.dlpack as dlpack
    result = dlpack.from_dlpack(dlpack.to_dlpack(x))
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([-3.75-1.75j, 99-0j, 99-0j], dtype=torch.complex64).as_strided((), ()).conj()
    got = compute(x)
    x = torch.tensor(-3.75+1.75j, dtype=torch.complex64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = torch.tensor(-3.75+1.75j, dtype=torch.complex64)
    got = compute(x)
    x = torch.tensor(-3.75+1.75j, dtype=torch.complex64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
