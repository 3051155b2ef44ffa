"""The token-mixing half of an MLP-Mixer."""

import torch
from torch import nn

mix, activation, head = nn.Linear(12, 12), nn.GELU(), nn.Linear(20, 3)
for _ in range(3):
    tokens = torch.randn(4, 12, 20)
    mixed = activation(mix(tokens.transpose(1, 2)))  # wrong: gelu backward
    logits = head(mixed.transpose(1, 2)).mean(1)
    nn.functional.cross_entropy(logits, torch.randint(3, (4,))).backward()
