"""The unbiased var of a single value is 0 instead of NaN."""

import numpy as np
import paddle

y = float(paddle.var(paddle.to_tensor(2.5), unbiased=True))
assert np.isnan(y), y
