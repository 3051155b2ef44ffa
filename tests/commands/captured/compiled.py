"""A compiled model is given float64, and the compiler reports it in words of its own."""

import numpy as np
import torch


class Filter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.taps = torch.nn.Conv1d(1, 2, 3)

    def forward(self, signal):
        return self.taps(signal[:, None]).relu()  # fails


model = torch.compile(Filter(), backend="aot_eager")
signal = np.sin(np.arange(24)).reshape(2, 12)  # planted
model(torch.from_numpy(signal))
