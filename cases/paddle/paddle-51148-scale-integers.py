# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/51148"
# op = "scale"
# cause = { stage = "forward", dtype = "integer", parameter = "scale" }
# kind = "bug"
# workaround = "Cast the tensor to a floating dtype before scaling it."
# symptom = { outcome = "wrong-result", patterns = ["2.25 times 8 and 20 is \\[16, 40\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""scale truncates a fractional factor to the integer dtype of its input before it multiplies."""

import paddle


def scale(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    try:
        got = paddle.scale(paddle.to_tensor([8, 20], dtype=dtype), scale=2.25).tolist()
    except (TypeError, ValueError):
        if dtype == "int32":
            return  # refusing is right too
        raise
    assert got == [18, 45], f"2.25 times 8 and 20 is {got}"


def trigger(device):
    scale("int32", device)


def control(device):
    scale("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
