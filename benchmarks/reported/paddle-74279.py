"""adaptive_max_pool3d picks wrong windows on a long axis, as it finds their bounds in float32."""

import numpy as np
import paddle

n, m = 60013, 30011
x = paddle.to_tensor(np.arange(n, dtype="float32").reshape(1, 1, 1, 1, n))
y = paddle.nn.functional.adaptive_max_pool3d(x, [1, 1, m]).numpy().ravel()
np.testing.assert_array_equal(y, (np.arange(1, m + 1) * n + m - 1) // m - 1)
