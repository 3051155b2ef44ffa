# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["\\(NotFound\\) The kernel with key \\(CPU, Undefined\\(AnyLayout\\), float16\\) of kernel `log1p_grad` is not registered\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""log1p, when the dtype is float16: backward raises RuntimeError: (NotFound) The kernel with key (CPU,
Undefined(AnyLayout), float16) of kernel `log1p_grad` is not registered. Selected wrong DataType `float16`. Paddle
support following DataTypes: float64, float32.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, gradient):
    x.stop_gradient = False
    result = paddle.log1p(x)
    paddle.autograd.backward([result], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array(0.125, "float16"))
    gradient = paddle.to_tensor(np.array(-0.375, "float16"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array(0.125, "float32"))
    gradient = paddle.to_tensor(np.array(-0.375, "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
