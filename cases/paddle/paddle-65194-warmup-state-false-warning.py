# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/65194"
# op = "LinearWarmup"
# workaround = "Ignore the warning: the state is restored."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["unused values in state_dict"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""LinearWarmup around another scheduler warns of unused values when it loads its own state, although it uses them all."""

import warnings

import paddle


def reload(after_warmup, device):
    paddle.set_device(device)
    schedule = paddle.optimizer.lr.LinearWarmup(after_warmup, warmup_steps=2, start_lr=0.0, end_lr=1.0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        schedule.set_state_dict(schedule.state_dict())
    got = [str(warning.message) for warning in caught]
    assert not got, f"the warnings are {got}, but should be none"


def trigger(device):
    reload(paddle.optimizer.lr.StepDecay(1.0, step_size=2), device)


def control(device):
    reload(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
