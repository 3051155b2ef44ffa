"""conv2d dies with SIGFPE on channels-last input that is lower than the dilated kernel."""

import paddle
import paddle.nn.functional as F

try:
    F.conv2d(paddle.ones([2, 7, 6, 1]), paddle.ones([2, 1, 5, 1]), stride=2, dilation=2, data_format="NHWC")
except (ValueError, RuntimeError):
    pass
