"""triangular_solve gives a wrong gradient for the matrix when only that gradient is asked for."""

import numpy as np
import paddle

for k in range(2, 12):
    a = paddle.to_tensor([[float(k)]], stop_gradient=False)
    b = paddle.to_tensor([[3.0]], stop_gradient=False)
    (got,) = paddle.grad(paddle.linalg.triangular_solve(a, b, upper=False), a)
    assert np.allclose(got.numpy(), -3 / k**2), (k, got.numpy())
