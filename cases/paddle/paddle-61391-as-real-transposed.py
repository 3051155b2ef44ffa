# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/61391"
# op = "as_real"
# cause = { stage = "forward", dtype = "complex", layout.x = "permuted" }
# kind = "bug"
# workaround = "Call .contiguous() on the tensor before as_real."
# symptom = { outcome = "wrong-result", patterns = ["the real parts are \\[\\[1.0, 2.0\\], \\[3.0, 4.0\\]\\]"] }
# observed.cpu = { reproduced = ["2.6.2"], ok = ["2.5.1", "3.0.0", "3.3.1"] }
# ///
"""as_real gives its result the strides of a contiguous tensor, so a transposed input is read in storage order."""

import paddle


def split(transposed, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    numbers = paddle.to_tensor([[1 + 5j, 2 + 6j], [3 + 7j, 4 + 8j]]).transpose([1, 0])
    if not transposed and hasattr(numbers, "contiguous"):
        numbers = numbers.contiguous()
    reals = paddle.as_real(numbers).numpy()[..., 0].tolist()
    assert reals == [[1, 3], [2, 4]], f"the real parts are {reals}"


def trigger(device):
    split(True, device)


def control(device):
    split(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
