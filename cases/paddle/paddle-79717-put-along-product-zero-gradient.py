# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79717"
# op = "put_along_axis"
# cause = { stage = "backward", zeros = true, parameter = "reduce" }
# workaround = "Put the factors into a tensor of ones, and multiply by that, where no index repeats."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[nan"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], unsupported = ["2.5.1"] }
# ///
"""With reduce="mul", the gradient of put_along_axis is NaN where the input is 0."""

import paddle


def scale_first(first, device):
    paddle.set_device(device)
    x = paddle.to_tensor([first, 2.0], stop_gradient=False)
    index, factor = paddle.to_tensor([0]), paddle.to_tensor([5.0])
    paddle.put_along_axis(x, index, factor, axis=0, reduce="mul", include_self=True).sum().backward()
    got = x.grad.tolist()
    assert got == [5, 1], f"the gradient is {got}, but should be [5, 1]"


def trigger(device):
    scale_first(0.0, device)


def control(device):
    scale_first(4.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
