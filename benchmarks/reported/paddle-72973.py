"""Without eps, the gradient of logit outside [0, 1] is zero instead of NaN."""

import numpy as np
import paddle

x = paddle.to_tensor([-0.5, 1.5], stop_gradient=False)
paddle.logit(x).sum().backward()
assert np.isnan(x.grad.numpy()).all(), x.grad.numpy()
