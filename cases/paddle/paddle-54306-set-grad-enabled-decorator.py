# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/54306"
# op = "set_grad_enabled"
# workaround = "Use it in a with statement inside the function."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["stop_gradient is True"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""As a decorator, set_grad_enabled sets the mode when the function is defined, and not when it is called."""

import paddle


@paddle.set_grad_enabled(True)
def decorated(x):
    return x * 2


def with_block(x):
    with paddle.set_grad_enabled(True):
        return x * 2


def track(function, device):
    paddle.set_device(device)
    x = paddle.to_tensor([1.0], stop_gradient=False)
    with paddle.no_grad():
        got = function(x).stop_gradient
    assert not got, f"the result's stop_gradient is {got}, but should be False"


def trigger(device):
    track(decorated, device)


def control(device):
    track(with_block, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
