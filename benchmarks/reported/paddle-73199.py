"""angle of a real NaN is zero instead of NaN."""

import numpy as np
import paddle

got = paddle.angle(paddle.to_tensor([np.nan, -2.0])).numpy()
assert np.isnan(got[0]), got
