"""grid_sample in nearest mode rounds halfway coordinates away from zero instead of to even."""

import numpy as np
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([[[[10.0, 20.0, 30.0]]]])
grid = paddle.to_tensor([[[[-0.5, 0.0], [0.5, 0.0]]]])
got = F.grid_sample(x, grid, mode="nearest", padding_mode="border", align_corners=True).numpy().ravel()
assert np.array_equal(got, [10, 30]), got
