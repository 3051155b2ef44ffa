# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""masked_fill/tensor, in the in-place form: y.grad holds 0, but should hold -0.375 as from the plain call."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y, gradient):
    m = paddle.to_tensor(np.array(True, "bool"))
    y.stop_gradient = False
    x.masked_fill_(m, y)
    result = x
    paddle.autograd.backward([result], [gradient])
    return to_numpy(y.grad)


def compute_2(x, y, gradient):
    m = paddle.to_tensor(np.array(True, "bool"))
    y.stop_gradient = False
    result = x.masked_fill(m, y)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    y = paddle.to_tensor(np.array(-2.625, "float32"))
    gradient = paddle.to_tensor(np.array(-0.375, "float32"))
    got = compute(x, y, gradient)
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    y = paddle.to_tensor(np.array(-2.625, "float32"))
    gradient = paddle.to_tensor(np.array(-0.375, "float32"))
    want = compute_2(x, y, gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.004)


def control(device):
    x = paddle.to_tensor(np.array(-3.75, "float32")).astype("bfloat16")
    y = paddle.to_tensor(np.array(-2.625, "float32")).astype("bfloat16")
    gradient = paddle.to_tensor(np.array(-0.375, "float32")).astype("bfloat16")
    got = compute(x, y, gradient)
    x = paddle.to_tensor(np.array(-3.75, "float32")).astype("bfloat16")
    y = paddle.to_tensor(np.array(-2.625, "float32")).astype("bfloat16")
    gradient = paddle.to_tensor(np.array(-0.375, "float32")).astype("bfloat16")
    want = compute_2(x, y, gradient)
    np.testing.assert_allclose(got, want, rtol=0.1, atol=0.4)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
