# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/SimplexLab/TorchJD/issues/699"
# op = "batch_norm"
# kind = "bug"
# workaround = "Call .float() on the input of the normalisation layer."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["expected scalar type (BFloat16|Half) but found Float"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Under vmap, the backward pass of batch_norm refuses a bfloat16 input with float32 weights, which a loop accepts.

That is the mix of dtypes that autocast gives a normalisation layer after a linear one.
"""

import sys

import torch


def jacobian(prepare, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    torch.manual_seed(0)
    hidden = torch.randn(4, 2, device=device).bfloat16().requires_grad_()
    output = torch.nn.BatchNorm1d(2).to(device)(prepare(hidden))
    directions = torch.eye(8, device=device).to(output.dtype).reshape(8, 4, 2)

    def pull_back(direction):
        return torch.autograd.grad(output, hidden, direction, retain_graph=True)[0]

    want = torch.stack([pull_back(direction) for direction in directions])
    error = (torch.func.vmap(pull_back)(directions) - want).abs().max().item()
    assert error < 0.05, f"vmap and the loop differ by {error}"


def trigger(device):
    jacobian(lambda hidden: hidden, device)


def control(device):
    jacobian(lambda hidden: hidden.float(), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
