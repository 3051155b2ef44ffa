"""instance_norm of a large constant float32 image is far from zero."""

import numpy as np
import paddle
import paddle.nn.functional as F

got = F.instance_norm(paddle.full([1, 2, 256, 256], -47.3137)).numpy()
assert np.abs(got).max() < 0.05, np.abs(got).max()
