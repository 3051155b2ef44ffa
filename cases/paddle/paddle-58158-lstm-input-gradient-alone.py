# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/58158"
# op = "LSTM"
# cause = { stage = "backward", no-gradient = true }
# workaround = "Add the layer's parameters to the inputs of paddle.grad."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["Required tensor shall not be nullptr"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The backward pass of an LSTM fails when the input's gradient is asked for without those of the weights."""

import paddle


def differentiate(with_weights, device):
    paddle.set_device(device)
    lstm = paddle.nn.LSTM(1, 1)
    for parameter in lstm.parameters():
        parameter.set_value(paddle.full_like(parameter, 1.0 if parameter.ndim == 2 else 0.0))
    x = paddle.to_tensor([[[0.0]]], stop_gradient=False)
    got = paddle.grad(lstm(x)[0], [x] + (lstm.parameters() if with_weights else []))[0].item()
    assert abs(got - 0.25) < 1e-4, f"the gradient is {got}, but should be 0.25"  # two gates, each half open


def trigger(device):
    differentiate(False, device)


def control(device):
    differentiate(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
