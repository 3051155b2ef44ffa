"""A small classifier with weights from NumPy. port.py is its port to Paddle."""

import numpy as np
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(3, 6, 3), nn.BatchNorm2d(6)
        self.pool, self.head = nn.AvgPool2d(3, 2, 1), nn.Linear(6, 6)

    def forward(self, x):
        x = self.pool(torch.relu(self.norm(self.conv(x))))
        return self.head(x.mean((2, 3)))


source, net = np.random.RandomState(0), Net()
for weight in (net.conv.weight, net.conv.bias, net.head.weight, net.head.bias):
    weight.data = torch.tensor(source.randn(*weight.shape).astype("float32"))
images, labels = torch.tensor(source.randn(4, 3, 9, 9).astype("float32")), torch.tensor([0, 1, 2, 5])
nn.functional.cross_entropy(net(images), labels).backward()
