"""i1 overflows although its result fits in float64."""

import numpy as np
import paddle

got = paddle.i1(paddle.to_tensor([712.0], dtype="float64")).numpy()
assert np.allclose(got, np.exp(712 - np.log(2 * np.pi * 712) / 2), rtol=1e-3), got
