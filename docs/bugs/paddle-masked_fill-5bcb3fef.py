# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""masked_fill/tensor, y.grad holds 0, but should hold -0.375 by finite differences. No variation of the call
passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array(-3.75, "float64"))
    m = paddle.to_tensor(np.array(True, "bool"))
    y = paddle.to_tensor(np.array(-2.625, "float64"))
    gradient = paddle.to_tensor(np.array(-0.375, "float64"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = x.masked_fill(m, y)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(y.grad)


def by_finite_differences():
    x = paddle.to_tensor(np.array(-3.75, "float64"))
    m = paddle.to_tensor(np.array(True, "bool"))
    y = np.array(-2.625, "float32").astype("float64")
    def loss(values):
        y = paddle.to_tensor(np.array(values))
        result = x.masked_fill(m, y)
        return np.real((to_numpy(result) * np.array(-0.375, "float32").astype("float64")).sum())

    steps = np.eye(y.size).reshape(-1, *y.shape) * 0.000244140625
    slopes = [(loss(y + step) - loss(y - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, y.shape)


def compute_2():
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    m = paddle.to_tensor(np.array(True, "bool"))
    y = paddle.to_tensor(np.array(-2.625, "float32"))
    result = x.masked_fill(m, y)
    print(result)


def trigger(device):
    got = compute()
    want = by_finite_differences()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.02)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
