"""sinc of NaN or an infinity is one instead of NaN."""

import numpy as np
import paddle

got = paddle.sinc(paddle.to_tensor([np.inf, np.nan])).numpy()
assert np.isnan(got).all(), got
