# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/72139"
# op = "tensordot"
# cause = { stage = "forward", dtype = "int32", shape = true }
# workaround = "Cast both operands to int64 first."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["type of data we are trying to retrieve"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0"], ok = ["3.3.1"], unsupported = ["2.5.1"] }
# ///
"""tensordot sums an int32 operand to int64 when the contracted axis has size 1, and then fails on the mixed dtypes."""

import paddle


def contract(size, device):
    paddle.set_device(device)
    got = paddle.tensordot(paddle.ones([2, size], "int32"), paddle.ones([size, 2], "int32"), axes=1).tolist()
    assert got == [[size, size]] * 2, f"the product is {got}, but should be full of {size}"


def trigger(device):
    contract(1, device)


def control(device):
    contract(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
