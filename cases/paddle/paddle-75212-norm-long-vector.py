# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/75212"
# op = "norm"
# cause = { stage = "forward", dtype = "float32", long = true }
# workaround = "Compute the norm in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the norm is 4096.0,"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], ok = ["2.5.1", "2.6.2"] }
# ///
"""norm adds up float32 squares one by one, so the norm of a vector of ones stops growing at 4096."""

import paddle


def measure(root, device):
    paddle.set_device(device)
    got = paddle.linalg.norm(paddle.ones([root * root], "float32")).item()
    assert abs(got / root - 1) < 1e-3, f"the norm is {got}, but should be {root}"


def trigger(device):
    measure(4300, device)


def control(device):
    measure(100, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
