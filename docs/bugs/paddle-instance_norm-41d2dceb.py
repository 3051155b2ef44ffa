# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) The X@GRAD in InstanceNormGradInferMeta can't be nullptr\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""instance_norm, when x needs no gradient, weight needs no gradient: backward raises ValueError: (InvalidArgument)
The X@GRAD in InstanceNormGradInferMeta can't be nullptr.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([[[[-3.75]]]], "float32"))
    weight = paddle.to_tensor(np.array([0.625], "float32"))
    bias = paddle.to_tensor(np.array([-2.625], "float32"))
    gradient = paddle.to_tensor(np.array([[[[-0.375]]]], "float32"))
    bias.stop_gradient = False
    result = F.instance_norm(x, None, None, weight, bias)
    paddle.autograd.backward([result], [gradient])
    print(bias.grad)


def compute_2():
    x = paddle.to_tensor(np.array([[[[-3.75]]]], "float32"))
    weight = paddle.to_tensor(np.array([0.625], "float32"))
    bias = paddle.to_tensor(np.array([-2.625], "float32"))
    gradient = paddle.to_tensor(np.array([[[[-0.375]]]], "float32"))
    x.stop_gradient = False
    weight.stop_gradient = False
    bias.stop_gradient = False
    result = F.instance_norm(x, None, None, weight, bias)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, weight.grad, bias.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
