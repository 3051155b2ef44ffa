# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/52836"
# op = "solve"
# cause = { stage = "backward", no-gradient = true }
# workaround = "Set stop_gradient = False on the right-hand side too."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of solve kills the process when the matrix needs a gradient and the right-hand side does not."""

import paddle


def differentiate(frozen, device):
    paddle.set_device(device)
    matrix = paddle.to_tensor([[1.0, 0.0], [0.0, 2.0]], stop_gradient=False)
    right = paddle.to_tensor([[3.0], [8.0]], stop_gradient=frozen)
    paddle.linalg.solve(matrix, right).sum().backward()
    got, want = matrix.grad.tolist(), [[-3, -4], [-1.5, -2]]
    assert got == want, f"the matrix's gradient is {got}, but should be {want}"


def trigger(device):
    differentiate(True, device)


def control(device):
    differentiate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
