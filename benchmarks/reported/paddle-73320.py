"""mean of an int32 tensor is wrong, because it sums in int32 instead of in floating point."""

import paddle

try:
    y = paddle.mean(paddle.to_tensor([2**30] * 4, dtype="int32"))
except RuntimeError as e:  # a release may refuse int32
    assert "not registered" in str(e), e
else:
    assert float(y) == 2**30, y
