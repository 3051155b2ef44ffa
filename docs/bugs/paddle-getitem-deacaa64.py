# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["\\(NotFound\\) The kernel with key \\(CPU, Undefined\\(AnyLayout\\), float16\\) of kernel `gather` is not registered\\. Sele"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""getitem/mask, when x is stepped, the dtype is float16: forward raises RuntimeError: (NotFound) The kernel with
key (CPU, Undefined(AnyLayout), float16) of kernel `gather` is not registered. Selected wrong DataType `float16`.
Paddle support following DataTypes: int16, float64, complex128, float32, complex64, int32, uint8, b.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    m = paddle.to_tensor(np.array([True], "bool"))
    result = x[m]
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 99.0], "float16")).as_strided([1, 2], [4, 2])
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75]], "float16"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
