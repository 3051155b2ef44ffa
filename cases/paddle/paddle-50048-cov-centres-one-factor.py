# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/50048"
# op = "cov"
# cause = { stage = "forward", scale = true }
# workaround = "Subtract each variable's mean first."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the covariances are"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""cov, and so corrcoef, centres only one of two factors, which makes it wrong and asymmetric for data far from 0."""

import numpy as np
import paddle


def covary(shift, device):
    paddle.set_device(device)
    samples = np.array([[1, 2, 4], [2, 3, 9]], "float32")
    got = paddle.linalg.cov(paddle.to_tensor(samples + shift)).tolist()
    want = np.cov(samples).tolist()
    assert np.allclose(got, want, rtol=0.01), f"the covariances are {got}, but should be {want}"


def trigger(device):
    covary(10000, device)


def control(device):
    covary(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
