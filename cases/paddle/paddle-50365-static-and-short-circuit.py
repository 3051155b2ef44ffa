# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/50365"
# op = "to_static"
# workaround = "Write two nested if statements."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mark is 7.0"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Under to_static, the right side of an "and" runs, with its side effects, even when the left is a false tensor."""

import paddle


def set_mark(mark):
    paddle.assign(paddle.full([1], 7.0), mark)
    return mark[0] > 0


def guarded(x, mark):
    if x[0] > 0 and set_mark(mark):
        x = x + 1
    return mark


def check(function, device):
    paddle.set_device(device)
    got = function(paddle.to_tensor([-1.0]), paddle.zeros([1])).item()
    assert got == 0, f"the mark is {got}, but should be left at 0"


def trigger(device):
    check(paddle.jit.to_static(guarded, full_graph=True), device)


def control(device):
    check(guarded, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
