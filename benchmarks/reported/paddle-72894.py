"""heaviside swaps its operands when the first has the lower rank."""

import numpy as np
import paddle

a = np.array([-2.0, 0.0, 3.0])
b = np.full((2, 3), 0.25)
np.testing.assert_array_equal(paddle.heaviside(paddle.to_tensor(a), paddle.to_tensor(b)).numpy(), np.heaviside(a, b))
