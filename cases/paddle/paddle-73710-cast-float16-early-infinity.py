# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73710"
# op = "cast"
# cause = { stage = "forward", dtype = "float16", scale = true }
# workaround = "Clip the values to [-65504, 65504] before the cast."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["65510.0 as a float16 is inf,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""A cast to float16 gives infinity for a value that should round down to the largest float16."""

import paddle


def narrow(value, device):
    paddle.set_device(device)
    got = paddle.cast(paddle.to_tensor([value]), "float16").numpy().item()
    assert got == 65504, f"{value} as a float16 is {got}, but should be 65504"


def trigger(device):
    narrow(65510.0, device)


def control(device):
    narrow(65504.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
