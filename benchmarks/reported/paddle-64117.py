"""multiplex segfaults, instead of raising, when its inputs are plain lists."""

import paddle

try:
    paddle.multiplex([[[1, 0], [2, 5]], [[3, 9], [4, 7]]], paddle.to_tensor([[0], [1]], dtype="int32"))
except Exception:
    pass
