# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/52338"
# op = "mean"
# cause = { stage = "forward", dtype = "integer" }
# kind = "bug"
# workaround = "Cast the tensor to a float dtype before taking the mean."
# symptom = { outcome = "wrong-result", patterns = ["the mean of 2 and 5 is \\d,"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""mean keeps the dtype of an integer tensor, so the result is silently truncated instead of promoted or refused."""

import paddle


def average(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    values = paddle.to_tensor([2, 5], dtype=dtype)
    try:
        got = values.mean().item()
    except (RuntimeError, TypeError, ValueError) as error:
        if dtype == "int64" and "int64" in str(error):
            return  # refusing the dtype is right
        raise
    assert got == 3.5, f"the mean of 2 and 5 is {got}, but should be 3.5"


def trigger(device):
    average("int64", device)


def control(device):
    average("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
