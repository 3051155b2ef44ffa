"""erfinv outside [-1, 1] is infinite instead of NaN."""

import numpy as np
import paddle

got = paddle.erfinv(paddle.to_tensor([1.5, -4.0])).numpy()
assert np.isnan(got).all(), got
