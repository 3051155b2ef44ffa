"""index_put with accumulate rounds to float16 after each addition, so that a long sum is far off."""

import torch

values = torch.randn(200_000, generator=torch.Generator().manual_seed(1)).half()
got = torch.index_put(torch.zeros(1).half(), [torch.zeros(200_000, dtype=torch.long)], values, accumulate=True)
want = values.double().sum().item()
assert abs(got.item() - want) < 0.01 * abs(want), (got, want)
