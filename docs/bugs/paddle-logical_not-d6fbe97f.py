# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) The type of data we are trying to retrieve \\(float32\\) does not match the type of data \\(bool\\)"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""logical_not, when x is stepped, in the in-place form: forward raises ValueError: (InvalidArgument) The type of
data we are trying to retrieve (float32) does not match the type of data (bool) currently contained in the
container.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    x.logical_not_()
    result = x
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 99.0], "float32")).as_strided([2], [2])
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
