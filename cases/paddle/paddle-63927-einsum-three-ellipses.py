# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/63927"
# op = "einsum"
# cause = { stage = "forward", parameter = "equation" }
# workaround = "Name the axes with letters."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["not contain the correct number of indices"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["2.5.1", "3.0.0", "3.3.1"] }
# ///
"""einsum refuses a product of three operands whose axes are given by an ellipsis alone."""

import paddle


def cube(equation, device):
    paddle.set_device(device)
    x = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
    got = paddle.einsum(equation, x, x, x).tolist()
    assert got == [[1, 8], [27, 64]], f"the cubes are {got}, but should be [[1, 8], [27, 64]]"


def trigger(device):
    cube("...,...,...->...", device)


def control(device):
    cube("ij,ij,ij->ij", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
