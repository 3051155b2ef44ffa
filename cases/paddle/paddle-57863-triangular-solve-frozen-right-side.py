# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/57863"
# op = "triangular_solve"
# cause = { stage = "backward", no-gradient = true }
# workaround = "Set stop_gradient = False on the right-hand side too, and call backward()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the matrix's gradient is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""triangular_solve gives the matrix a wrong gradient when the right-hand side needs none."""

import paddle


def differentiate(frozen, pivot, device):
    paddle.set_device(device)
    matrix = paddle.to_tensor([[pivot]], dtype="float64", stop_gradient=False)
    right = paddle.to_tensor([[5.0]], dtype="float64", stop_gradient=frozen)
    paddle.linalg.triangular_solve(matrix, right).sum().backward()
    got, want = matrix.grad.item(), -5 / pivot**2
    assert abs(got - want) < 1e-12, f"the matrix's gradient is {got}, but should be {want}"


def trigger(device):
    differentiate(True, 7.0, device)


def control(device):
    differentiate(False, 3.0, device)  # another pivot, so that it leaves no right answer in freed memory


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
