# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/54733"
# op = "Categorical"
# workaround = "Take probabilities from F.softmax(logits), and their logarithms from F.log_softmax(logits)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the probabilities are \\[1.5, -0.5\\]"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Categorical samples from the softmax of its logits, but probs divides them by their sum, and so can be negative."""

import math

import paddle


def probabilities(logits, device):
    paddle.set_device(device)
    got = paddle.distribution.Categorical(paddle.to_tensor(logits)).probs(paddle.arange(2)).tolist()
    want = [math.exp(logit) / sum(map(math.exp, logits)) for logit in logits]
    assert all(abs(a - b) < 1e-5 for a, b in zip(got, want)), f"the probabilities are {got}, but should be {want}"


def trigger(device):
    probabilities([3.0, -1.0], device)


def control(device):
    probabilities([3.0, 3.0], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
