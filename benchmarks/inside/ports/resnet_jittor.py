"""A right port of resnet_torch.py to Jittor. It draws its own initial weights."""

import sys

import jittor as jt
import numpy as np
from jittor import nn


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride):
        self.conv1 = nn.Conv(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm(outputs)
        self.conv2 = nn.Conv(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm(outputs, momentum=0.1)
        self.relu = nn.ReLU()
        self.downsample = None
        if stride > 1:
            pool = nn.Pool(3, stride, 1, op="mean")
            self.downsample = nn.Sequential(pool, nn.Conv(inputs, outputs, 1, bias=False), nn.BatchNorm(outputs))

    def execute(self, x):
        out = self.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        out += x if self.downsample is None else self.downsample(x)
        return self.relu(out)


class ResNet(nn.Module):
    def __init__(self):
        self.conv1 = nn.Conv(3, 16, 5, 2, 2, bias=False)
        self.bn1 = nn.BatchNorm(16)
        self.maxpool = nn.Pool(3, 2, 1, op="maximum")
        self.blocks = nn.Sequential(Block(16, 16, 1), Block(16, 32, 2), Block(32, 32, 1))
        self.avgpool = nn.AdaptiveAvgPool2d(1)
        self.dropout = nn.Dropout(0.2)
        self.fc = nn.Linear(32, 10)

    def execute(self, x):
        x = nn.relu(self.bn1(self.conv1(x)))
        x = self.blocks(self.maxpool(x))
        x = self.avgpool(x).reshape(x.shape[0], -1)
        return self.fc(self.dropout(x))


source = np.random.RandomState(0)


def batch():
    images = source.randint(0, 256, (8, 3, 32, 32)).astype("float32")
    return jt.array((images / 255 - 0.45) / 0.25), jt.array(source.randint(0, 10, 8))


model = ResNet()
model.train()
optimizer = nn.SGD(model.parameters(), lr=0.05, momentum=0.9, weight_decay=5e-4)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    images, labels = batch()
    loss = nn.cross_entropy_loss(model(images), labels)
    optimizer.step(loss)
    print("loss", loss.item())
model.eval()
with jt.no_grad():
    images, labels = batch()
    print(nn.softmax(model(images), dim=1).numpy()[0])
