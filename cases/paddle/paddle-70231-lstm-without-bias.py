# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/70231"
# op = "LSTM"
# workaround = "Wrap an LSTMCell without biases in paddle.nn.RNN."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""An LSTM without biases kills the process in its forward pass."""

import paddle


def recur(bias, device):
    paddle.set_device(device)
    lstm = paddle.nn.LSTM(1, 1, bias_ih_attr=bias, bias_hh_attr=bias)
    for parameter in lstm.parameters():
        parameter.set_value(paddle.zeros_like(parameter))
    got = lstm(paddle.ones([1, 1, 1]))[0].item()
    assert got == 0, f"the output is {got}, but should be 0"


def trigger(device):
    recur(False, device)


def control(device):
    recur(None, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
