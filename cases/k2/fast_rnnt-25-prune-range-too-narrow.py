# /// script
# dependencies = ["k2", "torch"]
#
# [tool.tensorcase]
# report = "https://github.com/k2-fsa/fast_rnnt/pull/25"
# op = "get_rnnt_prune_ranges"
# cause = { stage = "forward", parameter = "s_range" }
# kind = "bug"
# workaround = "Choose s_range so that (s_range - 1) * frames >= symbols for every utterance."
# symptom = { outcome = "wrong-result", patterns = ["the pruned loss of one frame is inf"] }
# observed.cpu = { reproduced = ["1.14", "1.16", "1.23.4"] }
# ///
"""The pruned RNN-T loss is silently infinite for an utterance with too few frames to fit its symbols into s_range.

get_rnnt_prune_ranges neither widens the range nor refuses it, and no path is left.
"""

import math

import k2
import torch


def loss(s_range, device):
    am, lm = torch.zeros(1, 5, 3, device=device), torch.zeros(1, 6, 3, device=device)
    symbols = torch.tensor([[2, 1, 2, 0, 0]], device=device)
    boundary = torch.tensor([[0, 0, 3, 1]], device=device)  # three symbols and one frame; the rest is padding
    _, (px_grad, py_grad) = k2.rnnt_loss_simple(lm, am, symbols, 0, boundary, return_grad=True)
    ranges = k2.get_rnnt_prune_ranges(px_grad, py_grad, boundary, s_range)
    am, lm = k2.do_rnnt_pruning(am, lm, ranges)
    got = k2.rnnt_loss_pruned(am + lm, symbols, ranges, 0, boundary).item()
    want = 4 * math.log(3)  # the one path has all three symbols and then a blank
    assert abs(got - want) < 1e-4, f"the pruned loss of one frame is {got}, but should be {want}"


def trigger(device):
    try:
        loss(3, device)
    except ValueError as error:
        if "s_range" not in str(error):
            raise


def control(device):
    loss(4, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
