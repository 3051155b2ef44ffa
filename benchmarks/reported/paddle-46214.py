"""interpolate samples the edge instead of the centre where an output side has length one."""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.arange(10, dtype="float64").reshape([1, 1, 2, 5])
got = F.interpolate(x, size=[2, 1], mode="bicubic", align_corners=False).numpy().ravel()
assert np.allclose(got, [2, 7]), got
