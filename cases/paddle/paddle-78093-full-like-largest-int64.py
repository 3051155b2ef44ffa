# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/78093"
# op = "full_like"
# cause = { stage = "forward", dtype = "int64", parameter = "fill_value" }
# kind = "bug"
# workaround = "Make the value a tensor with to_tensor, and expand it."
# symptom = { outcome = "wrong-result", patterns = ["the fill is -9223372036854775808"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""full_like passes an int64 fill value through floating point, so the largest int64 comes out as the smallest."""

import paddle

LARGEST = 2**63 - 1


def fill(from_number, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    like = paddle.zeros([2], "int64")
    filled = paddle.full_like(like, LARGEST) if from_number else paddle.to_tensor([LARGEST]).expand(like.shape)
    assert filled.tolist() == [LARGEST] * 2, f"the fill is {filled.tolist()[0]}"


def trigger(device):
    fill(True, device)


def control(device):
    fill(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
