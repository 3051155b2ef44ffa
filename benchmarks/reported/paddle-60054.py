"""Repeated in-place casts corrupt the values."""

import paddle

x = paddle.to_tensor([1.0, 2.0, 3.0, 4.0])
for dtype in ("float64", "int32", "int64", "float32", "float64"):
    paddle.cast_(x, dtype)
    assert x.tolist() == [1, 2, 3, 4], (dtype, x.tolist())
