# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/74257"
# op = "einsum"
# cause = { stage = "backward", shape = true }
# workaround = "Expand the operand to its full size first."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Tensor's dimension is out of bound"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], unsupported = ["2.5.1", "2.6.2"] }
# ///
"""When einsum sums over an axis that one operand broadcasts, the other's gradient gets too little storage."""

import sys

import paddle


def weigh(rows, device):
    paddle.set_device(device)
    x = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]], stop_gradient=False)
    try:
        sums = paddle.einsum("ij,ij->j", x, paddle.to_tensor([[10.0, 20.0]] * rows))
    except ValueError as error:
        if "Same label have different shapes" in str(error):
            sys.exit(77)  # this release does not broadcast named axes
        raise
    sums.backward()
    got = x.grad.clone().tolist()  # clone checks the storage's size, where tolist alone may read past it
    assert got == [[10, 20], [10, 20]], f"the gradient is {got}, but should be [[10, 20], [10, 20]]"


def trigger(device):
    weigh(1, device)


def control(device):
    weigh(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
