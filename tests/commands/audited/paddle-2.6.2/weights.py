"""Counts, scaled by the weights of their classes."""

import paddle

counts, weights = paddle.randint(1, 30, [12]), paddle.rand([12])
print(counts * weights)  # wrong: mul forward
