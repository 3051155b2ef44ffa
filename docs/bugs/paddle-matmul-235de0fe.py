# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to float32."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) The type of data we are trying to retrieve \\(float32\\) does not match the type of data \\(int64\\)"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""matmul/vector, when x is float32, y is int64: backward raises ValueError: (InvalidArgument) The type of data we
are trying to retrieve (float32) does not match the type of data (int64) currently contained in the container.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    y = paddle.to_tensor(np.array([2], "int64"))
    gradient = paddle.to_tensor(np.array([-0.375], "float32"))
    x.stop_gradient = False
    result = paddle.matmul(x, y)
    paddle.autograd.backward([result], [gradient])
    print(x.grad)


def compute_2():
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    y = paddle.to_tensor(np.array([0.625], "float32"))
    gradient = paddle.to_tensor(np.array([-0.375], "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.matmul(x, y)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, y.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
