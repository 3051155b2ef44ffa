"""logaddexp of two equal infinities is NaN."""

import numpy as np
import paddle

x = paddle.to_tensor([-np.inf, np.inf])
got = paddle.logaddexp(x, x).numpy()
assert np.array_equal(got, x.numpy()), got
