# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/autogluon/autogluon/issues/2777"
# op = "cross_entropy"
# kind = "misuse"
# workaround = "Call .long() on the labels. AutoGluon does so itself from 0.7.0."
# symptom.outcome = "exception"
# symptom.type = "RuntimeError"
# symptom.patterns = ["Expected object of scalar type Long but got scalar type Int", "expected scalar type Long but found Int", "expected target dtype to be Long or Byte, but got Int"]
# symptom.cuda = { type = ["RuntimeError", "NotImplementedError"], patterns = ["\"nll_loss_forward_reduce_cuda_kernel_2d_index\" not implemented for 'Int'"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""cross_entropy refuses int32 class labels, on CUDA with a message that names only a kernel.

The labels came from NumPy 1, whose default integer is int32 on Windows. Cast them to int64.
"""

import torch


def loss(label_dtype, device):
    logits = torch.tensor([[0.5, 1.5], [2.0, -1.0]], device=device)
    labels = torch.tensor([1, 0], dtype=label_dtype, device=device)
    torch.nn.functional.cross_entropy(logits, labels)


def trigger(device):
    loss(torch.int32, device)


def control(device):
    loss(torch.int64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
