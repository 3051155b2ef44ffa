# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# op = "ragged_normalize"
# workaround = "Cast x to float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""ragged_normalize, when x holds tiny values, log is False: result holds 0.5, but should hold 1 as in a wider dtype
(off by 50%).
"""

import k2
import numpy as np
import torch


def ragged(values, splits=None):
    """The rows between these splits, or else two rows, the second the longer."""
    splits = torch.tensor(splits or [0, len(values) // 3, len(values)], dtype=torch.int32, device=values.device)
    return k2.RaggedTensor(k2.ragged.create_ragged_shape2(splits, None, len(values)), values)


def trigger(device):
    x = torch.tensor([1.1920929e-07, 2.7418137e-06, 2.503395e-06])
    log = False
    splits = None
    result = ragged(x, splits).normalize(log).values
    np.testing.assert_allclose(result.tolist(), [1.0, 0.52272725, 0.47727272], rtol=8.4e-06, atol=6e-05)  # as in a wider dtype


def control(device):
    x = torch.tensor([1.1920928955078125e-07, 2.7418136596679688e-06, 2.5033950805664062e-06], dtype=torch.float64)
    log = False
    splits = None
    result = ragged(x, splits).normalize(log).values
    np.testing.assert_allclose(result.tolist(), [1.0, 0.52272725, 0.47727272], rtol=8.4e-06, atol=6e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
