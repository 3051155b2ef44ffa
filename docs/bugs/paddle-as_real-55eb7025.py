# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Expected the stride of last dimension of input\\(X\\) to be \\d+\\.But received \\d+\\. This means that th"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""as_real, when gradient is stepped: backward raises ValueError: (InvalidArgument) Expected the stride of last
dimension of input(X) to be 1.But received 2. This means that the last dimension of the Tensor(x) is not continuous
and cannot be as_complex directly.You can call x.contiguous() to make the Tens.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def send(result, gradient):
    """A loss whose backward hands `result` this very gradient. Passed to backward(), it would arrive contiguous."""

    class Send(paddle.autograd.PyLayer):
        forward = staticmethod(lambda context, result: paddle.zeros([1]))
        backward = staticmethod(lambda context, unused: gradient)

    return Send.apply(result)


def compute(gradient):
    x = paddle.to_tensor(np.array(-3.75+1.75j, "complex64"))
    x.stop_gradient = False
    result = paddle.as_real(x)
    paddle.autograd.backward([send(result, gradient)])
    print(x.grad)


def trigger(device):
    gradient = paddle.to_tensor(np.array([-0.375, 99.0, -3.875, 99.0, 99.0], "float32")).as_strided([2], [2])
    compute(gradient)


def control(device):
    gradient = paddle.to_tensor(np.array([-0.375, -3.875], "float32"))
    compute(gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
