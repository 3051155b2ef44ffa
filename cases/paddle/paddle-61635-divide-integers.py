# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/61635"
# op = "divide"
# cause = { stage = "forward", dtype = "integer" }
# kind = "bug"
# workaround = "Cast both operands to a float dtype."
# symptom = { outcome = "wrong-result", patterns = ["7 / 2 is 3,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""paddle.divide keeps the dtype of two integer tensors, and so truncates what should be a true division."""

import paddle


def divide(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    dividend, divisor = paddle.to_tensor([7], dtype=dtype), paddle.to_tensor([2], dtype=dtype)
    got = paddle.divide(dividend, divisor).item()
    assert got == 3.5, f"7 / 2 is {got}, but should be 3.5"


def trigger(device):
    divide("int32", device)


def control(device):
    divide("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
