"""The 2-norm of a long float32 vector is too small by percents."""

import numpy as np
import paddle

n = 30_000_000
block = np.random.RandomState(1).randn(n // 1000).astype("float32")
want = np.sqrt(1000 * np.sum(block.astype("float64") ** 2))
got = float(paddle.linalg.norm(paddle.to_tensor(np.tile(block, 1000))))
assert abs(got / want - 1) < 1e-3, (got, want)
