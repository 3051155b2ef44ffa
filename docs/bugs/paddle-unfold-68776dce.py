# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""unfold, x.grad holds 2.625, but should hold -1.25 by finite differences. No variation of the call passes, so the
control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array([-3.75, 1.75, 1.25], "float64"))
    dim = 0
    size = 2
    step = 1
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875], [2.625, 3.125]], "float64"))
    x.stop_gradient = False
    result = x.unfold(dim, size, step)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def by_finite_differences():
    x = np.array([-3.75, 1.75, 1.25], "float32").astype("float64")
    dim = 0
    size = 2
    step = 1
    def loss(values):
        x = paddle.to_tensor(np.array(values))
        result = x.unfold(dim, size, step)
        return np.real((to_numpy(result) * np.array([[-0.375, -3.875], [2.625, 3.125]], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75, 1.75, 1.25], "float32"))
    dim = 0
    size = 2
    step = 1
    result = x.unfold(dim, size, step)
    print(result)


def trigger(device):
    got = compute()
    want = by_finite_differences()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.0625)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
