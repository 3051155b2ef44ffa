# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79239"
# op = "program_guard"
# workaround = "Leave program_guard out of a converted function."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGABRT", "SIGSEGV"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], ok = ["2.5.1", "2.6.2"] }
# ///
"""Under to_static, using an argument inside the program_guard of another program aborts the process."""

import contextlib

import paddle


def in_other_program(x):
    with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
        same = paddle.equal(x, paddle.zeros_like(x))
    return paddle.count_nonzero(same)


def in_own_program(x):
    return paddle.count_nonzero(paddle.equal(x, paddle.zeros_like(x)))


def count_zeros(function, device):
    paddle.set_device(device)
    return paddle.jit.to_static(function, full_graph=True)(paddle.to_tensor([0.0, 5.0])).item()


def trigger(device):
    with contextlib.suppress(Exception):  # an error is a right answer
        count_zeros(in_other_program, device)


def control(device):
    got = count_zeros(in_own_program, device)
    assert got == 1, f"the count is {got}, but should be 1"


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
