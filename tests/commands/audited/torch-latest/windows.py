"""A series is cut into sliding windows, and the last step of each is hidden from the model."""

import torch

series = torch.randn(200).cumsum(0) / 10
windows = series.unfold(0, 12, 1)
hidden = torch.select_scatter(windows, torch.zeros(len(windows)), 1, -1)  # wrong: select_scatter forward
torch.nn.functional.mse_loss(torch.nn.Linear(12, 1)(hidden)[:, 0], windows[:, -1]).backward()
