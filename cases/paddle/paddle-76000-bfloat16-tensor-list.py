# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/76000"
# op = "to_tensor"
# cause = { stage = "forward", dtype = "bfloat16" }
# kind = "bug"
# workaround = "Join the tensors with paddle.stack."
# symptom = { outcome = "wrong-result", patterns = ["joined, 3 and 5 are \\[2\\.75\\d*e-40, 4\\.59\\d*e-40\\]"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""to_tensor turns a list of bfloat16 scalars into uint16 values, and then takes those for bfloat16 bit patterns.

The upstream fix covers only a list of one tensor.
"""

import paddle


def join(dtype, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    scalars = [paddle.full([], value, dtype="float32").astype(dtype) for value in (3.0, 5.0)]
    got = paddle.to_tensor(scalars).astype("float32").tolist()
    assert got == [3, 5], f"joined, 3 and 5 are {got}"


def trigger(device):
    join("bfloat16", device)


def control(device):
    join("float32", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
