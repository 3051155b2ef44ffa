"""multi_margin_loss applies the class weight inside the hinge and the power instead of after them."""

import numpy as np
import paddle

x = paddle.to_tensor([[0.0, 1.0]])
w = paddle.to_tensor([3.0, 1.0])
y = paddle.nn.functional.multi_margin_loss(x, paddle.to_tensor([0]), p=2, weight=w)
np.testing.assert_allclose(float(y), 3 * 2**2 / 2)
