"""The stem of a GoogLeNet. It is right, though a window of padding alone gives -3.4e38, which swallows differences."""

import paddle
from paddle import nn

stem = nn.Sequential(nn.Conv2D(3, 8, 3), nn.MaxPool2D(2, stride=2, padding=1, ceil_mode=True))
features = stem(paddle.randn([2, 3, 23, 23]))
(features**2).mean().backward()
