# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74179"
# op = "det"
# cause = { stage = "backward", values = true }
# workaround = "Write out the determinant of a small matrix as a sum of products."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[\\[0.0, 0.0\\], \\[0.0, 0.0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The gradient of det is all zeros for a singular matrix, instead of the matrix of its cofactors."""

import numpy as np
import paddle


def differentiate(corner, device):
    paddle.set_device(device)
    matrix = paddle.to_tensor([[1.0, 3.0], [2.0, corner]], stop_gradient=False)
    paddle.linalg.det(matrix).backward()
    got, want = matrix.grad.tolist(), [[corner, -2], [-3, 1]]
    assert np.allclose(got, want, atol=1e-3), f"the gradient is {got}, but should be {want}"


def trigger(device):
    differentiate(6.0, device)


def control(device):
    differentiate(7.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
