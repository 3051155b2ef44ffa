# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""triangular_solve, when y needs no gradient: x.grad holds -6.87616e-314, but should hold 0.220386 by finite
differences. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array([[1.03125]], "float64"))
    y = paddle.to_tensor(np.array([[0.625]], "float64"))
    gradient = paddle.to_tensor(np.array([[-0.375]], "float64"))
    x.stop_gradient = False
    result = paddle.linalg.triangular_solve(x, y, upper=False)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def by_finite_differences():
    x = np.array([[1.03125]], "float32").astype("float64")
    y = paddle.to_tensor(np.array([[0.625]], "float64"))
    def loss(values):
        x = paddle.to_tensor(np.array(values))
        result = paddle.linalg.triangular_solve(x, y, upper=False)
        return np.real((to_numpy(result) * np.array([[-0.375]], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def compute_2():
    x = paddle.to_tensor(np.array([[1.03125]], "float32"))
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    result = paddle.linalg.triangular_solve(x, y, upper=False)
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
