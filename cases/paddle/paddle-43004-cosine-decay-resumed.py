# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/43004"
# op = "CosineAnnealingDecay"
# workaround = "Create the scheduler without last_epoch, and call step() once for each epoch that is done."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the rate of epoch 3 is 0.29"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Resumed through last_epoch, CosineAnnealingDecay decays from the initial rate, not from that of the last epoch."""

import math

import paddle


def reach_third_epoch(last_epoch, device):
    paddle.set_device(device)
    schedule = paddle.optimizer.lr.CosineAnnealingDecay(1.0, T_max=4, last_epoch=last_epoch)
    while schedule.last_epoch < 3:
        schedule.step()
    got, want = schedule(), (1 + math.cos(math.pi * 3 / 4)) / 2
    assert math.isclose(got, want), f"the rate of epoch 3 is {got}, but should be {want}"


def trigger(device):
    reach_third_epoch(2, device)


def control(device):
    reach_third_epoch(-1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
