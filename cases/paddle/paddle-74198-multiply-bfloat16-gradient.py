# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74198"
# op = "multiply"
# cause = { stage = "backward", dtype = "half", long = true }
# workaround = "Cast both operands to float32 before multiplying."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[256.0, "] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""The backward pass of a broadcast multiply adds up a bfloat16 gradient in bfloat16, so a sum of ones stops at 256."""

import paddle


def differentiate(dtype, device):
    paddle.set_device(device)
    column, row = paddle.ones([2, 1]).astype(dtype), paddle.ones([1, 640]).astype(dtype)
    column.stop_gradient = row.stop_gradient = False
    got = paddle.grad(paddle.multiply(column, row), column)[0].astype("float32").flatten().tolist()
    assert got == [640, 640], f"the gradient is {got}, but should be [640, 640]"


def trigger(device):
    differentiate("bfloat16", device)


def control(device):
    differentiate("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
