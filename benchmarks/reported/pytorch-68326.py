"""norm of a large float32 tensor is far from the true value."""

import torch

torch.manual_seed(0)
x = torch.randn(1000000).repeat(80)
want = (80 * x[:1000000].double().square().sum()).sqrt().item()
got = x.norm().item()
assert abs(got / want - 1) < 1e-3, (got, want)
