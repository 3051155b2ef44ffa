"""cast to float16 gives inf for values that round to the largest float16."""

import numpy as np
import paddle

a = np.array([65506, 65515], "float32")
got = paddle.cast(paddle.to_tensor(a), "float16").numpy()
assert np.array_equal(got, a.astype("float16")), got
