"""LBFGS flattens each gradient with view, and a gradient has the layout of its parameter."""

import torch

model = torch.nn.Conv2d(3, 4, 3)
model.to(memory_format=torch.channels_last)  # planted
optimizer = torch.optim.LBFGS(model.parameters())


def closure():
    optimizer.zero_grad()
    loss = model(torch.rand(2, 3, 8, 8)).square().mean()
    loss.backward()
    return loss


optimizer.step(closure)  # fails
