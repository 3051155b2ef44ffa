# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79511"
# op = "addmm"
# cause = { stage = "backward", no-gradient = true, shape = true }
# workaround = "Write bias + x @ y."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of addmm kills the process when the added vector needs no gradient."""

import paddle


def project(frozen, device):
    paddle.set_device(device)
    bias = paddle.to_tensor([1.0, 2.0], stop_gradient=frozen)
    x = paddle.to_tensor([[3.0], [4.0]], stop_gradient=False)
    paddle.addmm(bias, x, paddle.to_tensor([[5.0, 6.0]])).sum().backward()
    got = x.grad.tolist()
    assert got == [[11], [11]], f"the gradient is {got}, but should be [[11], [11]]"


def trigger(device):
    project(True, device)


def control(device):
    project(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
