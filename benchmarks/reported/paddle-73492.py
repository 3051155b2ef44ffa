"""clip of a float64 tensor takes the float32 limit for a bound that is left out."""

import numpy as np
import paddle

y = paddle.clip(paddle.to_tensor(np.array([1e200, -1.0])), min=0.0).numpy()
np.testing.assert_array_equal(y, [1e200, 0.0])
