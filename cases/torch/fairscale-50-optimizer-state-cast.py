# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/facebookresearch/fairscale/issues/50"
# op = "load_state_dict"
# kind = "bug"
# workaround = "Give the optimizer float32 copies of the parameters."
# symptom = { outcome = "wrong-result", patterns = ["a saved moment of 1e-09 was loaded as 0 in torch.float16"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""An optimizer's load_state_dict casts float32 state to the dtype of a float16 parameter, so small moments become 0.

This hits mixed-precision optimizers, which keep their moments wider than their parameters.
"""

import torch


def resume(dtype, device):
    weight = torch.ones(1, device=device).to(dtype).requires_grad_()
    saved, resumed = torch.optim.Adam([weight]), torch.optim.Adam([weight])
    moment = torch.tensor([1e-9], device=device)
    saved.state[weight] = {"step": 1, "exp_avg": moment.sqrt(), "exp_avg_sq": moment}
    resumed.load_state_dict(saved.state_dict())
    got = resumed.state[weight]["exp_avg_sq"]
    assert got.item() == moment.item(), f"a saved moment of 1e-09 was loaded as {got.item():g} in {got.dtype}"


def trigger(device):
    resume(torch.float16, device)


def control(device):
    resume(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
