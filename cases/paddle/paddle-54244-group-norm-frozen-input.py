# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/54244"
# op = "group_norm"
# cause = { stage = "backward", no-gradient = true }
# workaround = "Set stop_gradient = False on the input."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["Required tensor shall not be nullptr"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""The backward pass of GroupNorm fails when its input needs no gradient, as after frozen layers."""

import paddle


def train(frozen, device):
    paddle.set_device(device)
    norm = paddle.nn.GroupNorm(num_groups=1, num_channels=2)
    norm(paddle.to_tensor([[[[1.0]], [[3.0]]]], stop_gradient=frozen)).sum().backward()
    got = [round(value, 3) for value in norm.weight.grad.tolist()]
    assert got == [-1, 1], f"the weight's gradient is {got}, but should be [-1, 1]"


def trigger(device):
    train(True, device)


def control(device):
    train(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
