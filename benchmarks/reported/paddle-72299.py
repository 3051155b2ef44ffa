"""The second-order gradient of a broadcast subtract loses its minus sign."""

import numpy as np
import paddle

x = paddle.ones([2, 3])
y = paddle.ones([3])
g = paddle.ones([2, 3])
y.stop_gradient = g.stop_gradient = False
(dy,) = paddle.grad(paddle.subtract(x, y), y, g, create_graph=True)
(dg,) = paddle.grad(dy.sum(), g)
np.testing.assert_array_equal(dg.numpy(), -np.ones((2, 3)))
