# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/62574"
# op = "take_along_axis"
# cause = { stage = "forward", shape = true }
# workaround = "Expand the indices yourself."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["non-singleton dimension does not match"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""take_along_axis fails to broadcast indices that are longer than the input along the chosen axis."""

import paddle


def take(rows, device):
    paddle.set_device(device)
    x = paddle.to_tensor([[1, 2], [3, 4]])
    got = paddle.take_along_axis(x, paddle.ones([rows, 1], "int64"), axis=0).tolist()
    assert got == [[3, 4]] * rows, f"the selection is {got}, but should be {rows} times [3, 4]"


def trigger(device):
    take(3, device)


def control(device):
    take(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
