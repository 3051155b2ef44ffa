# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/76033"
# op = "cross_entropy"
# cause = { stage = "forward", parameter = "ignore_index" }
# kind = "bug"
# workaround = "Mark ignored labels with a positive ignore_index, such as 255."
# symptom = { outcome = "wrong-result", patterns = ["the mean loss is 0.347"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], ok = ["2.5.1", "2.6.2"] }
# ///
"""With a negative ignore_index, which is the default, CrossEntropyLoss counts the ignored labels in its mean."""

import paddle


def mean_loss(ignored, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    loss = paddle.nn.CrossEntropyLoss(ignore_index=ignored)(paddle.zeros([2, 2]), paddle.to_tensor([1, ignored])).item()
    assert abs(loss - 0.693) < 1e-3, f"the mean loss is {loss:.3f}, but the only label that counts has 0.693"


def trigger(device):
    mean_loss(-100, device)


def control(device):
    mean_loss(255, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
