# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/68322"
# op = "dlpack"
# cause = { stage = "forward", layout.x = "permuted" }
# kind = "bug"
# workaround = "Call .contiguous() before to_dlpack."
# symptom = { outcome = "wrong-result", patterns = ["came back as \\[\\[0, 1\\], \\[2, 3\\], \\[4, 5\\]\\]"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["2.5.1", "3.0.0", "3.3.1"] }
# ///
"""DLPack export and import drop the strides, so a transposed tensor comes back in storage order."""

import paddle


def round_trip(transposed, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    want = [[0, 3], [1, 4], [2, 5]]
    matrix = paddle.to_tensor([[0, 1, 2], [3, 4, 5]]).transpose([1, 0]) if transposed else paddle.to_tensor(want)
    got = paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(matrix)).tolist()
    assert got == want, f"{want} came back as {got}"


def trigger(device):
    round_trip(True, device)


def control(device):
    round_trip(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
