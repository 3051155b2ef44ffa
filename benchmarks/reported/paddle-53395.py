"""add of a one-element tensor and an empty tensor gives negative dimensions."""

import paddle

got = paddle.add(paddle.ones([1], "float64"), paddle.ones([5, 0, 2, 3, 0], "float64"))
assert list(got.shape) == [5, 0, 2, 3, 0], got.shape
str(got)
