# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of out."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""gelu, when out is stepped, in the out form: result holds 77, but should hold -0.0003317 as with contiguous
operands.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(out):
    x = torch.tensor([-3.75, 1.75], dtype=torch.float32)
    F.gelu(x, out=out)
    result = out
    return to_numpy(result)


def trigger(device):
    out = torch.tensor([77.0, 99.0, 77.0, 99.0, 99.0], dtype=torch.float32).as_strided((2,), (2,))
    got = compute(out)
    out = torch.tensor([77.0, 77.0], dtype=torch.float32)
    want = compute(out)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00103)


def control(device):
    out = torch.tensor([77.0, 77.0], dtype=torch.float32)
    got = compute(out)
    out = torch.tensor([77.0, 77.0], dtype=torch.float32)
    want = compute(out)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
