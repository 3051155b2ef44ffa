"""topk does not keep ties in their order."""

import paddle

got = paddle.topk(paddle.full([1, 4], 3.0), 2)[1].tolist()
assert got == [[0, 1]], got
