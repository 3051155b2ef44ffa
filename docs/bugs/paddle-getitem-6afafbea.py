# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Input\\(index\\[-\\d+\\)\\] has wrong value, it is \\[\\d+\\]"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""getitem/inner, when x is stepped: forward raises ValueError: (InvalidArgument) Input(index[-1)] has wrong value,
it is [1].
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    i = paddle.to_tensor(np.array([1], "int64"))
    result = x[..., i]
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 99.0], "float32")).as_strided([1, 2], [4, 2])
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75]], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
