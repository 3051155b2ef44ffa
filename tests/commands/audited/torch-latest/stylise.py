"""Style transfer on one channels-last image at a time."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(6, 6, 3, padding=1), nn.InstanceNorm2d(6, affine=True)

    def forward(self, image):
        return image + self.norm(self.conv(image))  # wrong: instance_norm backward


net = nn.Sequential(nn.Conv2d(3, 6, 1), Block(), nn.Conv2d(6, 3, 1)).to(memory_format=torch.channels_last)
optimizer = torch.optim.SGD(net.parameters(), 0.01)
for _ in range(3):
    photo = torch.rand(1, 24, 20, 3).permute(0, 3, 1, 2)
    optimizer.zero_grad()
    (net(photo) - photo).abs().mean().backward()
    optimizer.step()
