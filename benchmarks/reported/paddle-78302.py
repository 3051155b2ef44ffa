"""index_put_ writes outside its tensor for an out-of-range negative index, instead of raising."""

import paddle

x = paddle.zeros([1], "float64")
try:
    paddle.index_put_(x, [paddle.to_tensor([-(2**30)], dtype="int32")], paddle.ones([1], "float64"))
except Exception:
    pass
else:
    raise AssertionError("no exception")
