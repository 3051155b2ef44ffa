"""A time-major tagger, whose loss leaves out the padding."""

import torch
from torch import nn

rnn, score = nn.GRU(5, 8), nn.Linear(8, 1)
lengths = torch.tensor([9, 7, 4, 6])
valid = torch.arange(9) < lengths[:, None]
scores = score(rnn(torch.randn(9, 4, 5))[0]).squeeze(2).t()
kept = scores.masked_select(valid)  # wrong: masked_select backward
nn.functional.mse_loss(kept, torch.randn(26)).backward()
