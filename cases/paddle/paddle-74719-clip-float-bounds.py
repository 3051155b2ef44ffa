# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74719"
# op = "clip"
# cause = { stage = "forward", dtype = "integer", parameter = ["min", "max"] }
# kind = "bug"
# workaround = "Cast the tensor to a float dtype before clipping."
# symptom = { outcome = "wrong-result", patterns = ["clipped to \\[0.5, 4.5\\], \\[0, 2, 9\\] is \\[0, 2, 4\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.1.1"], ok = ["3.2.0", "3.2.1", "3.3.1"] }
# ///
"""clip casts fractional bounds to an integer input's dtype, so a value can come out below the minimum."""

import paddle


def clip(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    values = paddle.to_tensor([0, 2, 9], dtype=dtype)
    got = paddle.clip(values, 0.5, 4.5).tolist()
    assert got == [0.5, 2, 4.5], f"clipped to [0.5, 4.5], [0, 2, 9] is {got}"


def trigger(device):
    clip("int32", device)


def control(device):
    clip("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
