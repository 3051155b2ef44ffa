# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["\\(NotFound\\) The kernel with key \\(CPU, Undefined\\(AnyLayout\\), bfloat16\\) of kernel `concat_grad` is not registered"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""concat, when the dtype is bfloat16: backward raises RuntimeError: (NotFound) The kernel with key (CPU,
Undefined(AnyLayout), bfloat16) of kernel `concat_grad` is not registered. Selected wrong DataType `bfloat16`.
Paddle support following DataTypes: int16, float64, complex128, float16, int32, uint8, float.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, y, gradient):
    dim = -1
    y.stop_gradient = False
    result = paddle.concat([x, y], dim)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75], "float32")).astype("bfloat16")
    y = paddle.to_tensor(np.array([0.625], "float32")).astype("bfloat16")
    gradient = paddle.to_tensor(np.array([-0.375, -3.875], "float32")).astype("bfloat16")
    compute(x, y, gradient)


def control(device):
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    y = paddle.to_tensor(np.array([0.625], "float32"))
    gradient = paddle.to_tensor(np.array([-0.375, -3.875], "float32"))
    compute(x, y, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
