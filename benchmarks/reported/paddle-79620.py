"""hypot overflows although its result fits in float64."""

import numpy as np
import paddle

got = paddle.hypot(paddle.to_tensor(np.array([3e180])), paddle.to_tensor(np.array([4e180]))).numpy()
assert np.allclose(got, 5e180), got
