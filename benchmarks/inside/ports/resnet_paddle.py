"""A right port of resnet_torch.py to Paddle. It draws its own initial weights."""

import sys

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import nn


class Block(nn.Layer):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.conv1 = nn.Conv2D(inputs, outputs, 3, stride, 1, bias_attr=False)
        self.bn1 = nn.BatchNorm2D(outputs, momentum=0.9)
        self.conv2 = nn.Conv2D(outputs, outputs, 3, padding=1, bias_attr=False)
        self.bn2 = nn.BatchNorm2D(outputs)
        self.downsample = None
        if stride > 1:
            pool = nn.AvgPool2D(3, stride, 1, exclusive=False)
            self.downsample = nn.Sequential(
                pool, nn.Conv2D(inputs, outputs, 1, bias_attr=False), nn.BatchNorm2D(outputs)
            )

    def forward(self, x):
        identity = x if self.downsample is None else self.downsample(x)
        out = F.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        return F.relu(paddle.add(identity, out))


class ResNet(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2D(3, 16, 5, 2, 2, bias_attr=False)
        self.bn1 = nn.BatchNorm2D(16, epsilon=1e-5)
        self.maxpool = nn.MaxPool2D(3, 2, 1)
        self.blocks = nn.Sequential(Block(16, 16, 1), Block(16, 32, 2), Block(32, 32, 1))
        self.dropout = nn.Dropout(0.2)
        self.fc = nn.Linear(32, 10)

    def forward(self, x):
        x = F.relu(self.bn1(self.conv1(x)))
        x = self.blocks(self.maxpool(x))
        x = x.mean(axis=[2, 3])
        return self.fc(self.dropout(x))


source = np.random.RandomState(0)


def batch():
    images = paddle.to_tensor(source.randint(0, 256, (8, 3, 32, 32)).astype("float32"))
    images = (images / 255 - 0.45) / 0.25
    return images, paddle.to_tensor(source.randint(0, 10, 8))


model = ResNet()
optimizer = paddle.optimizer.Momentum(0.05, 0.9, parameters=model.parameters(), weight_decay=5e-4)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    images, labels = batch()
    loss = F.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    optimizer.clear_grad()
    print("loss", float(loss))
model.eval()
with paddle.no_grad():
    images, labels = batch()
    print(F.softmax(model(images), axis=1).numpy()[0])
