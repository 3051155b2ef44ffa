"""The gradient of trace takes the wrong diagonal when axis1 is after axis2."""

import numpy as np
import paddle

x = paddle.ones([3, 3])
x.stop_gradient = False
paddle.trace(x, offset=1, axis1=1, axis2=0).backward()
np.testing.assert_array_equal(x.grad.numpy(), np.eye(3, k=-1))
