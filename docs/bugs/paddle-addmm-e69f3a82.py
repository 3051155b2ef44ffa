# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""addmm, when x needs no gradient, y needs no gradient, x has shape (1,), y has shape (1, 1), z has shape (1, 1):
backward is killed by SIGSEGV.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    z = paddle.to_tensor(np.array([[-2.625]], "float32"))
    beta = 1
    alpha = 1
    gradient = paddle.to_tensor(np.array([[-0.375]], "float32"))
    z.stop_gradient = False
    result = paddle.addmm(x, y, z, beta=beta, alpha=alpha)
    paddle.autograd.backward([result], [gradient])
    print(z.grad)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    z = paddle.to_tensor(np.array([[-2.625]], "float32"))
    beta = 1
    alpha = 1
    gradient = paddle.to_tensor(np.array([[-0.375]], "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    z.stop_gradient = False
    result = paddle.addmm(x, y, z, beta=beta, alpha=alpha)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, y.grad, z.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
