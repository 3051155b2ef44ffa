"""heaviside turns NaN into a number."""

import numpy as np
import paddle

got = paddle.heaviside(paddle.to_tensor([np.nan, 2.0]), paddle.to_tensor([0.5, 0.5])).numpy()
assert np.isnan(got[0]), got
