"""binary_cross_entropy_with_logits applies pos_weight to the negative term too."""

import numpy as np
import paddle
import paddle.nn.functional as F

x, y, p = np.array([0.8, 0.4]), np.array([0.3, 0.6]), np.array([3.0, 2.0])
want = p * y * np.log1p(np.exp(-x)) + (1 - y) * np.log1p(np.exp(x))
x, y, p = map(paddle.to_tensor, (x, y, p))
got = F.binary_cross_entropy_with_logits(x, y, reduction="none", pos_weight=p).numpy()
assert np.allclose(got, want), (got, want)
