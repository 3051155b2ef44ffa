# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/74621"
# op = "exp"
# cause = { stage = "forward", dtype = "complex", nonfinite = true }
# workaround = "Take exp of the real part alone where the imaginary part is 0."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the exponential is \\(inf\\+nanj\\)"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""exp of a complex infinity on the real axis has a NaN for its imaginary part, instead of 0."""

import math

import paddle


def exponentiate(real, device):
    paddle.set_device(device)
    got = paddle.exp(paddle.to_tensor([complex(real, 0)], dtype="complex64")).item()
    want = complex(math.exp(real), 0)
    assert got == want, f"the exponential is {got}, but should be {want}"


def trigger(device):
    exponentiate(math.inf, device)


def control(device):
    exponentiate(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
