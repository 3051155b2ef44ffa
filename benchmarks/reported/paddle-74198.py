"""multiply's bfloat16 gradient over a two-sided broadcast is summed in bfloat16 and stalls."""

import numpy as np
import paddle

x = paddle.ones([2, 1, 3, 1]).astype("bfloat16")
y = paddle.ones([1, 32, 1, 32]).astype("bfloat16")
x.stop_gradient = y.stop_gradient = False
(got,) = paddle.grad(paddle.multiply(x, y), x)
got = got.astype("float32").numpy().ravel()
assert np.allclose(got, 1024, rtol=0.02), got
