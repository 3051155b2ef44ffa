"""Autocast leaves the scores in bfloat16, which NumPy lacks."""

import torch

hidden, output = torch.nn.Linear(6, 5), torch.nn.Linear(5, 3)
with torch.no_grad(), torch.autocast("cpu"):
    features = hidden(torch.rand(4, 6)).relu()
    scores = output(features)  # planted
best = scores.max(1).values
print(best.numpy())  # fails
