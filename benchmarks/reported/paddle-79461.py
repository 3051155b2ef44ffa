"""gelu overflows near the largest float32."""

import numpy as np
import paddle
import paddle.nn.functional as F

x = np.array([np.finfo("float32").max])
got = F.gelu(paddle.to_tensor(x)).numpy()
assert np.allclose(got, x), got
