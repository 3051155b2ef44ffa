# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""bitwise_not, in the out form: result holds 77, but should hold 7 as from the plain call."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array(-8, "int64"))
    out = paddle.to_tensor(np.array(77, "int64"))
    paddle.bitwise_not(x, out=out)
    result = out
    return to_numpy(result)


def compute_2():
    x = paddle.to_tensor(np.array(-8, "int64"))
    result = paddle.bitwise_not(x)
    return to_numpy(result)


def compute_3():
    x = paddle.to_tensor(np.array(-8, "int64"))
    x.bitwise_not_()
    result = x
    return to_numpy(result)


def trigger(device):
    got = compute()
    want = compute_2()
    np.testing.assert_allclose(got, want, rtol=0, atol=8e-09)


def control(device):
    got = compute_3()
    want = compute_2()
    np.testing.assert_array_equal(got, want)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
