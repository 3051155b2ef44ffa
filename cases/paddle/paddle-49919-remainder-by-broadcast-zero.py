# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/49919"
# op = "remainder"
# cause = { stage = "forward", dtype = "integer", zeros = true, shape = true }
# workaround = "Broadcast the dividend first; a divisor of 0 then raises an error."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""An integer remainder by 0 kills the process when the divisor has more axes than the dividend.

The check that answered the report covers only the other order of ranks.
"""

import paddle


def divide(shape, device):
    paddle.set_device(device)
    try:
        got = paddle.floor_mod(paddle.full(shape, 7, "int32"), paddle.zeros([1, 1], "int32"))
    except Exception as error:
        if "division by zero" in str(error):
            return
        raise
    raise AssertionError(f"the remainder is {got.tolist()}, but should be refused")


def trigger(device):
    divide([1], device)


def control(device):
    divide([1, 1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
