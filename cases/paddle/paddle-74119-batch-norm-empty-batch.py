# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74119"
# op = "batch_norm"
# cause = { stage = "forward", empty = true }
# workaround = "Skip a batch that is empty."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["expected to be -1 or a positive number, but received 0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""batch_norm refuses an empty batch, even in evaluation, where it takes no statistics from the batch."""

import paddle


def normalise(batch, device):
    paddle.set_device(device)
    norm = paddle.nn.BatchNorm1D(2)
    norm.eval()
    got = list(norm(paddle.ones([batch, 2])).shape)
    assert got == [batch, 2], f"the shape is {got}, but should be {[batch, 2]}"


def trigger(device):
    normalise(0, device)


def control(device):
    normalise(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
