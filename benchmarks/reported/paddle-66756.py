"""take_along_axis reads outside its input for a far negative index, instead of raising."""

import paddle

try:
    y = paddle.take_along_axis(paddle.to_tensor([[4], [5]]), paddle.to_tensor([[-(2**30)]]), 0)
except Exception:
    pass
else:
    raise AssertionError(y)
