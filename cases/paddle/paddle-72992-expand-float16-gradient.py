# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72992"
# op = "expand"
# cause = { stage = "backward", dtype = "half", long = true }
# workaround = "Cast to float32 before expanding."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[2048.0, "] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""The backward pass of expand adds up a float16 gradient in float16, so a sum of ones stops growing at 2048."""

import paddle


def differentiate(dtype, device):
    paddle.set_device(device)
    row = paddle.ones([1, 2]).astype(dtype)
    row.stop_gradient = False
    got = paddle.grad(paddle.expand(row, [6000, 2]), row)[0].astype("float32").flatten().tolist()
    assert got == [6000, 6000], f"the gradient is {got}, but should be [6000, 6000]"


def trigger(device):
    differentiate("float16", device)


def control(device):
    differentiate("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
