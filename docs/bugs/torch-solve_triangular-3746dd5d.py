# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""solve_triangular, when x is float32, y is complex64: result holds 0.606061, but should hold 0.606061-1.81818j as
in NumPy.
"""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(y):
    x = torch.tensor([[1.03125]], dtype=torch.float32)
    result = torch.linalg.solve_triangular(x, y, upper=False)
    return to_numpy(result)


def in_numpy(y):
    x = np.array([[1.03125]], "float32").astype("float64")
    result = np.linalg.solve(x, y)
    return np.asarray(result)


def trigger(device):
    y = torch.tensor([[0.625-1.875j]], dtype=torch.complex64)
    got = compute(y)
    y = np.array([[0.625-1.875j]], "complex64").astype("complex128")
    want = in_numpy(y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00195)


def control(device):
    y = torch.tensor([[0.625]], dtype=torch.float32)
    got = compute(y)
    y = np.array([[0.625]], "float32").astype("float64")
    want = in_numpy(y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
