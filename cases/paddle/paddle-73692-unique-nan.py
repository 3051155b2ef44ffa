# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/73692"
# op = "unique"
# workaround = "Replace each NaN with a number before the call."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the counts are"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""unique drops a NaN, or keeps it with a count of 0."""

import paddle


def count(middle, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    _, counts = paddle.unique(paddle.to_tensor([4.0, middle, 4.0, 2.0]), return_counts=True)
    assert sorted(counts.tolist()) == [1, 1, 2], f"the counts are {counts.tolist()}, but should be 1, 1 and 2"


def trigger(device):
    count(float("nan"), device)


def control(device):
    count(3.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
