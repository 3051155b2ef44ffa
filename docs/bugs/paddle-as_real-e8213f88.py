# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""as_real, when gradient is padded: x.grad holds 99+2.625j, but should hold 2.625+3.125j as with contiguous
operands.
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


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(gradient):
    x = paddle.to_tensor(np.array([-3.75+1.75j, 1.75+2.25j], "complex64"))
    x.stop_gradient = False
    result = paddle.as_real(x)
    paddle.autograd.backward([send(result, gradient)])
    return to_numpy(x.grad)


def trigger(device):
    gradient = paddle.to_tensor(np.array([-0.375, -3.875, 99.0, 2.625, 3.125, 99.0, 99.0], "float32")).as_strided([2, 2], [3, 1])
    got = compute(gradient)
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875], [2.625, 3.125]], "float32"))
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00416)


def control(device):
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875], [2.625, 3.125]], "float32"))
    got = compute(gradient)
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875], [2.625, 3.125]], "float32"))
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
