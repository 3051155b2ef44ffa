"""expand's half-precision gradient is summed in half precision and stalls."""

import numpy as np
import paddle

x = paddle.ones([1, 3]).astype("float16")
x.stop_gradient = False
(got,) = paddle.grad(paddle.expand(x, [8192, 3]), x)
got = got.astype("float32").numpy().ravel()
assert np.allclose(got, 8192, rtol=0.02), got
