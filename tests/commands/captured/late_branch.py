"""Long after its statements have shown that they deal only with tensors, a loop is handed a NumPy array."""

import numpy as np
import torch


def read(step):
    if step == 99:
        return np.full((4, 6), 255.0)  # planted
    return torch.rand(4, 6)


def scale(rows):
    scaled = rows / 255
    return scaled - 0.5


model = torch.nn.Linear(6, 2)
for step in range(100):
    rows = read(step)
    rows = scale(rows)
    model(torch.as_tensor(rows))  # fails
