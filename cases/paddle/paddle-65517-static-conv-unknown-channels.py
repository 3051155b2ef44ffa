# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/65517"
# op = "conv2d"
# workaround = "Give the number of channels in the InputSpec."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["received input_channels:-1"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""Under to_static, Conv2D takes an unknown number of channels for -1, and refuses it as a mismatch."""

import paddle


def convolve(channels, device):
    paddle.set_device(device)
    conv = paddle.nn.Conv2D(3, 1, kernel_size=1, weight_attr=paddle.nn.initializer.Constant(1.0))
    spec = paddle.static.InputSpec([1, channels, 1, 1])
    got = paddle.jit.to_static(conv, input_spec=[spec], full_graph=True)(paddle.ones([1, 3, 1, 1])).item()
    assert got == 3, f"the result is {got}, but should be 3"


def trigger(device):
    convolve(None, device)


def control(device):
    convolve(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
