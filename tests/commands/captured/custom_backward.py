"""A custom function's backward takes its gradient to be contiguous, and a later transpose makes it otherwise."""

import torch


class Centre(torch.autograd.Function):
    @staticmethod
    def forward(context, rows):
        return rows - rows.mean()

    @staticmethod
    def backward(context, gradient):
        mean = gradient.view(-1).mean()  # fails
        return gradient - mean


rows = torch.rand(5, 3, requires_grad=True)
centred = Centre.apply(rows).contiguous()
scaled = centred * 2
columns = scaled.transpose(0, 1)  # planted
loss = (columns * torch.rand(3, 5)).sum()
loss.backward()
