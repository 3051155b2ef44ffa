# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/38943"
# op = "Momentum"
# workaround = "Multiply the loss by the factor instead."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the weight is -1.0, but should be -0.25"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Momentum ignores rescale_grad on the CPU."""

import paddle


def descend(factor, device):
    paddle.set_device(device)
    weight = paddle.create_parameter([1], "float32", default_initializer=paddle.nn.initializer.Constant(0.0))
    optimizer = paddle.optimizer.Momentum(1.0, parameters=[weight], rescale_grad=factor)
    weight.sum().backward()
    optimizer.step()
    assert weight.item() == -factor, f"the weight is {weight.item()}, but should be {-factor}"


def trigger(device):
    descend(0.25, device)


def control(device):
    descend(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
