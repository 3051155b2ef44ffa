"""cumprod does not promote int32 to int64, so the product wraps."""

import paddle

y = paddle.cumprod(paddle.to_tensor([70000, 70000], dtype="int32"), dim=0)
assert y.dtype == paddle.int64, y
