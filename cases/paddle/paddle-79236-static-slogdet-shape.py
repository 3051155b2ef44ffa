# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79236"
# op = "slogdet"
# workaround = "Return the result whole, and unpack it outside the converted function."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["too many values to unpack"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Under to_static, slogdet declares its result to be of the input's shape, so it does not unpack into sign and log."""

import paddle


def signs(matrices):
    sign, _ = paddle.linalg.slogdet(matrices)
    return sign


def check(function, device):
    paddle.set_device(device)
    got = function(paddle.to_tensor([[[2.0]], [[-3.0]], [[4.0]]])).tolist()
    assert got == [1, -1, 1], f"the signs are {got}, but should be [1, -1, 1]"


def trigger(device):
    check(paddle.jit.to_static(signs, full_graph=True), device)


def control(device):
    check(signs, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
