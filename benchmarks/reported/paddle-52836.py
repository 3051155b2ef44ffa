"""solve's backward crashes where only the matrix needs a gradient."""

import paddle

a = paddle.to_tensor([[2.0, 1.0], [0.5, 3.0]], stop_gradient=False)
paddle.linalg.solve(a, paddle.ones([2, 2])).sum().backward()
