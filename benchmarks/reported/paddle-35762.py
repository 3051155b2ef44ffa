"""Indexing with a one-element index drops the axis."""

import paddle

x = paddle.ones([3, 4])
assert x[[0]].shape == [1, 4]
assert x[paddle.to_tensor([0])].shape == [1, 4], x[paddle.to_tensor([0])].shape
