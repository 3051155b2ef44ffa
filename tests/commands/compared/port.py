"""A port of original.py with three mistakes: the momentum, the pool's padding and the last weight's axes."""

import numpy as np
import paddle
from paddle import nn


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2D(3, 6, 3), nn.BatchNorm2D(6, momentum=0.1)
        self.pool, self.head = nn.AvgPool2D(3, 2, 1), nn.Linear(6, 6)

    def forward(self, x):
        x = self.pool(nn.functional.relu(self.norm(self.conv(x))))
        return self.head(x.mean((2, 3)))


source, net = np.random.RandomState(0), Net()
for weight in (net.conv.weight, net.conv.bias, net.head.weight, net.head.bias):
    weight.set_value(source.randn(*weight.shape).astype("float32"))
images, labels = paddle.to_tensor(source.randn(4, 3, 9, 9).astype("float32")), paddle.to_tensor([0, 1, 2, 5])
nn.functional.cross_entropy(net(images), labels).backward()
