# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74197"
# op = "norm"
# cause = { stage = "backward", zeros = true, parameter = "p" }
# workaround = "Take paddle.amax(x.abs()), which shares the gradient among ties."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the slope is 2"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The infinity norm gives its whole gradient to each of the tied largest elements, instead of sharing it among them."""

import paddle


def grow(second, device):
    paddle.set_device(device)
    x = paddle.to_tensor([3.0, second], stop_gradient=False)
    paddle.linalg.norm(x, p=float("inf"), axis=0).backward()
    got = sum(x.grad.tolist())  # adding t to both elements adds t to the norm, tied or not
    assert got == 1, f"the slope is {got} along [1, 1], but should be 1"


def trigger(device):
    grow(3.0, device)


def control(device):
    grow(2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
