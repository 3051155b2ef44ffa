# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) The data type of tensor value must be same to the data type of tensor x\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""index_put, when x is complex64, y is float32: backward raises ValueError: (InvalidArgument) The data type of
tensor value must be same to the data type of tensor x.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, gradient):
    i = paddle.to_tensor(np.array([0], "int64"))
    y = paddle.to_tensor(np.array([-2.625], "float32"))
    accumulate = False
    y.stop_gradient = False
    result = paddle.index_put(x, (i,), y, accumulate)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75+1.75j], "complex64"))
    gradient = paddle.to_tensor(np.array([-0.375-2.875j], "complex64"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    gradient = paddle.to_tensor(np.array([-0.375], "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
