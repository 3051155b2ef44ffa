"""norm ignores the imaginary parts of a complex32 tensor."""

import torch

got = torch.linalg.norm(torch.tensor([3 + 0j, 4j]).to(torch.complex32))
assert abs(got.item() - 5) < 0.01, got
