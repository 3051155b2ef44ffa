# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/64127"
# op = "prod"
# cause = { stage = "backward", zeros = true }
# workaround = "Take the last element of cumprod."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[0.0, nan"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""The gradient of prod is NaN at a factor of 0.

The report mends the composite rule alone; the kernel that eager mode calls has the same fault.
"""

import paddle


def multiply(middle, device):
    paddle.set_device(device)
    x = paddle.to_tensor([2.0, middle, 4.0], stop_gradient=False)
    paddle.prod(x).backward()
    got, want = x.grad.tolist(), [4 * middle, 8.0, 2 * middle]
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    multiply(0.0, device)


def control(device):
    multiply(0.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
