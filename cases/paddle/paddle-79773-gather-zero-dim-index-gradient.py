# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/79773"
# op = "gather"
# cause = { stage = "backward", shape = true }
# workaround = "Give the index one axis, and squeeze that axis out of the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The gradient of gather goes to the wrong elements when the index has no axes and the axis is not the first."""

import paddle


def differentiate(index_shape, device):
    paddle.set_device(device)
    values = paddle.zeros([2, 2, 2])
    values.stop_gradient = False
    paddle.gather(values, paddle.ones(index_shape, "int64"), axis=1).sum().backward()
    got, want = values.grad.tolist(), [[[0, 0], [1, 1]]] * 2
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    differentiate([], device)


def control(device):
    differentiate([1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
