# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Check failed: dvar->num==var->num && dvar->shape\\.size\\(\\)==var->shape\\.size\\(\\)  Something wrong\\.\\.\\. Could you pleas"] }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""setitem/row-mask, backward raises RuntimeError: Check failed: dvar->num==var->num &&
dvar->shape.size()==var->shape.size()  Something wrong... Could you please report this issue?. No variation of the
call passes, so the control stops short of the failing step.
"""

import jittor as jt
import numpy as np


def compute():
    x = jt.array(np.array([[-3.75]], "float32"))
    m = jt.array(np.array([True], "bool"))
    y = jt.array(np.array([-2.625], "float32"))
    gradient = jt.array(np.array([[-0.375]], "float32"))
    x[m] = y
    result = x
    [y_grad] = jt.grad((result * gradient).sum(), [y])
    print(y_grad)


def compute_2():
    x = jt.array(np.array([[-3.75]], "float32"))
    m = jt.array(np.array([True], "bool"))
    y = jt.array(np.array([-2.625], "float32"))
    x[m] = y
    result = x
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
