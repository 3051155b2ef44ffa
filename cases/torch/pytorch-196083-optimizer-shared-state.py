# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196083"
# op = "load_state_dict"
# kind = "bug"
# workaround = "Pass the state through copy.deepcopy before loading it."
# symptom = { outcome = "wrong-result", patterns = ["a step of the second optimizer moved the momentum of the first from 1.0 to 1.5"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""An optimizer's load_state_dict keeps the very tensors that it is given, so its steps overwrite the state of their owner."""

import copy

import torch


def make_optimizer(device):
    weight = torch.nn.Parameter(torch.zeros(1, device=device))
    weight.grad = torch.ones_like(weight)
    return torch.optim.SGD([weight], lr=0.1, momentum=0.5)


def hand_over(prepare, device):
    first, second = make_optimizer(device), make_optimizer(device)
    first.step()
    (state,) = first.state.values()
    before = state["momentum_buffer"].item()
    second.load_state_dict(prepare(first.state_dict()))
    second.step()
    after = state["momentum_buffer"].item()
    assert after == before, f"a step of the second optimizer moved the momentum of the first from {before} to {after}"


def trigger(device):
    hand_over(lambda state: state, device)


def control(device):
    hand_over(copy.deepcopy, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
