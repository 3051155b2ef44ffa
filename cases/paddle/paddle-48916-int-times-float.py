# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/48916"
# op = "multiply"
# cause = { stage = "forward", dtype = "integer", mixed = true }
# kind = "bug"
# workaround = "Cast the integer operand to float32."
# symptom = { outcome = "wrong-result", patterns = ["3 \\* 0.5 is 0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""An int64 tensor times a float32 tensor casts the right operand to the left's dtype, and loses the fraction.

Later releases refuse the mix instead of promoting it, and that counts as the fix.
"""

import paddle


def multiply(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    left, right = paddle.to_tensor([3], dtype=dtype), paddle.to_tensor([0.5], dtype="float32")
    try:
        got = (left * right).item()
    except TypeError as error:
        if dtype == "int64" and "Type promotion only support" in str(error):
            return
        raise
    assert got == 1.5, f"3 * 0.5 is {got}, but should be 1.5"


def trigger(device):
    multiply("int64", device)


def control(device):
    multiply("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
