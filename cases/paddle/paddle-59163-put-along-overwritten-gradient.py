# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/59163"
# op = "put_along_axis"
# cause = { stage = "backward", zeros = true }
# workaround = "Remove repeated indices first, keeping the last of each."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[1.0, 1.0\\]"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Where an index repeats, put_along_axis gives a gradient to the value that was overwritten too."""

import paddle


def put(indices, device):
    paddle.set_device(device)
    values = paddle.to_tensor([3.0, 4.0], stop_gradient=False)
    result = paddle.put_along_axis(paddle.zeros([2]), paddle.to_tensor(indices), values, axis=0)
    result.sum().backward()
    got, want = values.grad.tolist(), [float(value in result.tolist()) for value in values.tolist()]
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    put([0, 0], device)


def control(device):
    put([0, 1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
