# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""ctc_loss, when x has shape (6, 1, 1), y has shape (1, 2), steps has shape (1,), lengths has shape (1,): backward
is killed by SIGABRT.
"""

import torch
import torch.nn.functional as F


def compute(x, y):
    steps = torch.tensor([6], dtype=torch.int64)
    lengths = torch.tensor([1], dtype=torch.int64)
    reduction = "mean"
    gradient = torch.tensor(3.625, dtype=torch.float32)
    x.requires_grad_()
    result = F.ctc_loss(x, y, steps, lengths, reduction=reduction)
    result.backward(gradient)
    print(x.grad)


def trigger(device):
    x = torch.tensor([[[0.0]], [[0.0]], [[0.0]], [[0.0]], [[0.0]], [[0.0]]], dtype=torch.float32)
    y = torch.tensor([[1, 1]], dtype=torch.int32)
    compute(x, y)


def control(device):
    x = torch.tensor([[[-1.962577223777771, -1.2404425144195557, -2.2308411598205566, -2.087740421295166, -1.0822185277938843]], [[-1.2150226831436157, -0.899941623210907, -2.5649492740631104, -4.510859489440918, -1.566420555114746]], [[-1.087623119354248, -1.055362343788147, -1.979621171951294, -2.8006017208099365, -2.1539745330810547]], [[-1.2859716415405273, -1.401484489440918, -4.194692611694336, -1.4866423606872559, -1.4431571960449219]], [[-2.7795090675354004, -0.8991963267326355, -3.367295742034912, -1.3131721019744873, -1.4802261590957642]], [[-1.4200325012207031, -1.9845622777938843, -1.9178708791732788, -1.3088068962097168, -1.5906580686569214]]], dtype=torch.float32)
    y = torch.tensor([[1, 4]], dtype=torch.int32)
    compute(x, y)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
