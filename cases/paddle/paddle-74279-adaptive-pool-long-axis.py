# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74279"
# op = "adaptive_max_pool3d"
# cause = { stage = "forward", long = true }
# workaround = "Pool a long axis by slicing, with the windows' bounds computed in integers."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the number of wrong maxima is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""adaptive_max_pool3d finds the bounds of its windows in float32, so on a long axis some are off by one."""

import paddle
import paddle.nn.functional as F


def pool(length, windows, device):
    paddle.set_device(device)
    ramp = paddle.arange(length, dtype="float32").reshape([1, 1, 1, 1, length])
    got = F.adaptive_max_pool3d(ramp, [1, 1, windows]).flatten().tolist()
    last = [(end * length - 1) // windows for end in range(1, windows + 1)]  # the last index of each window
    wrong = sum(maximum != index for maximum, index in zip(got, last))
    assert wrong == 0, f"the number of wrong maxima is {wrong}, but should be 0"


def trigger(device):
    pool(20011, 10007, device)


def control(device):
    pool(201, 100, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
