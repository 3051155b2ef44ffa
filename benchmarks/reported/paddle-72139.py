"""tensordot of int32 tensors gives int64 when one is empty and the contracted axes have length one."""

import paddle

got = paddle.tensordot(paddle.ones([0, 1, 1], "int32"), paddle.ones([1, 1], "int32"))
assert got.dtype == paddle.int32, got.dtype
