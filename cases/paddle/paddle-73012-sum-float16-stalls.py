# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73012"
# op = "sum"
# cause = { stage = "forward", dtype = "half", long = true }
# workaround = "Sum in float32, and cast the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sums are \\[2048"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""sum adds float16 columns in float16, so a sum of ones stops growing at 2048."""

import paddle


def add_up(rows, device):
    paddle.set_device(device)
    got = paddle.ones([rows, 2]).astype("float16").sum(axis=0).astype("float32").tolist()
    assert got == [rows, rows], f"the sums are {got}, but should be {rows} each"


def trigger(device):
    add_up(4096, device)


def control(device):
    add_up(1024, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
