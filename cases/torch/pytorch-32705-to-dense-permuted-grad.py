# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/32705"
# op = "to_dense"
# kind = "bug"
# workaround = "Make the gradient contiguous, with dense.register_hook(lambda gradient: gradient.contiguous())."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible with input tensor's size and stride"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""The backward pass of to_dense calls view on the incoming gradient, which fails if that is permuted."""

import torch


def backward(upstream):
    values = torch.ones(2, 2, device=upstream.device, requires_grad=True)
    indices = torch.tensor([[0, 2], [1, 0]], device=upstream.device)
    dense = torch.sparse_coo_tensor(indices, values, (3, 2, 2)).to_dense()
    dense.backward(upstream)
    got, want = values.grad.tolist(), [[3.0, 9.0], [2.0, 8.0]]
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    backward(torch.arange(12.0, device=device).reshape(2, 2, 3).permute(2, 1, 0))


def control(device):
    backward(torch.arange(12.0, device=device).reshape(2, 2, 3).permute(2, 1, 0).contiguous())


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
