# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/63549"
# op = "state_dict"
# workaround = "Until the first step, save the dictionary that was loaded."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the state has 0 entries"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""Between set_state_dict and the next step, an optimizer's state_dict is empty, so a checkpoint loses the moments."""

import paddle


def resume(step_first, device):
    paddle.set_device(device)
    weight = paddle.create_parameter([1], "float32")
    weight.sum().backward()
    first, second = paddle.optimizer.Adam(parameters=[weight]), paddle.optimizer.Adam(parameters=[weight])
    with paddle.utils.unique_name.guard():  # so that both optimizers give their moments the same names
        first.step()
    second.set_state_dict(first.state_dict())
    if step_first:
        with paddle.utils.unique_name.guard():
            second.step()
    got, want = len(second.state_dict()), len(first.state_dict())
    assert got == want, f"the state has {got} entries, but should have {want}"


def trigger(device):
    resume(False, device)


def control(device):
    resume(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
