"""relu turns NaN into zero."""

import numpy as np
import paddle
import paddle.nn.functional as F

got = F.relu(paddle.to_tensor([np.nan, 2.0, -2.0, 1.0, 0.5, -1.0])).numpy()
assert np.isnan(got[0]), got
