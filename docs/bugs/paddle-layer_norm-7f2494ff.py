# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""layer_norm, when weight needs no gradient, bias needs no gradient: x.grad holds -0.00207884, but should hold
0.00443995 as when every operand needs a gradient.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    weight = paddle.to_tensor(np.array([-2.375, -1.875], "float32"))
    bias = paddle.to_tensor(np.array([2.375, 3.875], "float32"))
    shape = [2]
    gradient = paddle.to_tensor(np.array([[-3.375, 3.125]], "float32"))
    x.stop_gradient = False
    result = F.layer_norm(x, shape, weight, bias)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def compute_2(x):
    weight = paddle.to_tensor(np.array([-2.375, -1.875], "float32"))
    bias = paddle.to_tensor(np.array([2.375, 3.875], "float32"))
    shape = [2]
    gradient = paddle.to_tensor(np.array([[-3.375, 3.125]], "float32"))
    x.stop_gradient = False
    weight.stop_gradient = False
    bias.stop_gradient = False
    result = F.layer_norm(x, shape, weight, bias)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[1.25, 0.75]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[1.25, 0.75]], "float32"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.004)


def control(device):
    x = paddle.to_tensor(np.array([[1.0, 0.0]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[1.0, 0.0]], "float32"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.004)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
