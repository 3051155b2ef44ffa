# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/60821"
# op = "cumprod"
# cause = { stage = "backward", dtype = "complex" }
# kind = "bug"
# workaround = "Multiply the factors with the * operator instead."
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\(3-6j\\)"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""The gradient of a complex cumprod uses a *= that overwrites the real part before it computes the imaginary one."""

import paddle


def differentiate(cumulative, device):
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    factors = paddle.to_tensor([1 + 0j, 2 + 3j], stop_gradient=False)
    if cumulative:
        total = paddle.cumprod(factors, 0).real().sum()
    else:
        total = (factors[:1] + factors[:1] * factors[1:]).real().sum()
    total.backward()
    first = factors.grad.tolist()[0]
    assert first == 3 - 3j, f"the gradient is {first}, not (3-3j)"


def trigger(device):
    differentiate(True, device)


def control(device):
    differentiate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
