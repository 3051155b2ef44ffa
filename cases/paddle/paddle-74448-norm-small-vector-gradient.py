# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74448"
# op = "norm"
# cause = { stage = "backward", scale = true }
# workaround = "Scale the vector up before taking the norm, and the norm down afterwards."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 0.[45]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of the p-norm adds 1e-12 to its divisor, which shrinks the gradient of a small vector."""

import paddle


def measure(length, device):
    paddle.set_device(device)
    x = paddle.to_tensor([length, 0.0], stop_gradient=False)
    paddle.linalg.norm(x, p=4, axis=0).backward()
    got = x.grad.tolist()[0]
    assert abs(got - 1) < 1e-3, f"the gradient is {got}, but should be 1"


def trigger(device):
    measure(1e-4, device)


def control(device):
    measure(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
