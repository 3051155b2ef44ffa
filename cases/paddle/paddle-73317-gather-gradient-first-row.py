# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73317"
# op = "gather"
# workaround = "Use index_select."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""Along an axis that is not the first, the backward of gather reads the first row's gradient for every row."""

import paddle


def differentiate(weights, device):
    paddle.set_device(device)
    values = paddle.zeros([2, 2])
    values.stop_gradient = False
    picked = paddle.gather(values, paddle.to_tensor([0, 1]), axis=1)  # every column, in order
    (picked * paddle.to_tensor(weights)).sum().backward()
    got = values.grad.tolist()
    assert got == weights, f"the gradient is {got}, but should be {weights}"


def trigger(device):
    differentiate([[1.0, 2.0], [3.0, 4.0]], device)


def control(device):
    differentiate([[1.0, 2.0], [1.0, 2.0]], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
