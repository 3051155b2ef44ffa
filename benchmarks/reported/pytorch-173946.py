"""lstm on packed data crashes when the cell state has fewer layers than the hidden state."""

import torch

for width in range(2, 18):
    state, weights = [torch.zeros(4, 1, 1), torch.zeros(3, 2, 1)], [torch.ones(4 * width, width)] * 6
    try:
        torch.lstm(torch.ones(10, width), torch.tensor([10]), state, weights, False, 3, 0.0, False, False)
    except (RuntimeError, IndexError) as error:
        assert "INTERNAL ASSERT" not in str(error), error
