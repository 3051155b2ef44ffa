"""grid_sample's backward crashes where only the grid needs a gradient."""

import paddle
import paddle.nn.functional as F

grid = paddle.full([1, 2, 2, 2], 0.3)
grid.stop_gradient = False
F.grid_sample(paddle.rand([1, 1, 4, 4]), grid).sum().backward()
