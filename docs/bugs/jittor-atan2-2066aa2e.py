# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# op = "atan2"
# workaround = "No neighbouring call is right."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""atan2, when y holds a NaN: result holds 1.5708, but should hold nan by its NumPy reference. No neighbouring call
is right.
"""

import jittor as jt
import numpy as np


NUMPY_NAMES = {'mul': 'multiply', 'atan2': 'arctan2', 'eq': 'equal', 'ne': 'not_equal', 'lt': 'less', 'le': 'less_equal', 'gt': 'greater', 'ge': 'greater_equal'}


def reference(x, y, *, function):
    return getattr(np, NUMPY_NAMES.get(function, function))(x, y)


def trigger(device):
    x = jt.array(np.array([2.75], "float32"))
    y = jt.array(np.array([np.nan], "float32"))
    result = jt.arctan2(x, y)
    np.testing.assert_allclose(result.numpy(), [np.nan], rtol=8e-06, atol=3.1e-06)  # by its NumPy reference


def control(device):
    # Where the right answer comes from.
    x = np.array([2.75], "longdouble")
    y = np.array([np.nan], "longdouble")
    result = reference(x, y, function='atan2')
    np.testing.assert_allclose(result, [np.nan], rtol=8e-06, atol=3.1e-06)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
