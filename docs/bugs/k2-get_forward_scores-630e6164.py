# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Check failed: tensor\\.strides\\(\\)\\[\\d+\\] == \\d+ \\(\\d+ vs\\. \\d+\\) Expected stride: \\d+\\. Given: \\d+"] }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""get_forward_scores, when gradient is stepped: backward raises RuntimeError: Check failed: tensor.strides()[0] ==
1 (2 vs. 1) Expected stride: 1. Given: 2.
"""

import k2
import torch


def lattice(scores):
    """A chain of states with two arcs between each pair, and one more to the final state."""
    last = len(scores) // 2
    arcs = ["%d %d %d 0" % (arc // 2, arc // 2 + 1, 2 - arc % 2) for arc in range(2 * last)]
    text = "\n".join([*arcs, "%d %d -1 0" % (last, last + 1), str(last + 1)])
    fsas = k2.create_fsa_vec([k2.Fsa.from_str(text)]).to(scores.device)
    fsas.scores = scores
    return fsas


def compute(gradient):
    scores = torch.tensor([-3.75, 1.75, 1.25], dtype=torch.float32)
    double = False
    log = True
    scores.requires_grad_()
    result = lattice(scores).get_forward_scores(use_double_scores=double, log_semiring=log)
    result.backward(gradient)
    print(scores.grad)


def trigger(device):
    gradient = torch.tensor([-0.375, 99.0, -3.875, 99.0, 2.625, 99.0, 99.0], dtype=torch.float32).as_strided((3,), (2,))
    compute(gradient)


def control(device):
    gradient = torch.tensor([-0.375, -3.875, 2.625], dtype=torch.float32)
    compute(gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
