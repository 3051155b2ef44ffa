"""`python transformer_torch.py [STEPS]`: train a small language model. The files beside it are its ports.

Its first block writes attention out, and its second is torch's own layer.
"""

import math
import sys

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

WORDS, WIDTH, HEADS, BATCH, LENGTH = 50, 32, 4, 6, 12


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, x):
        q, k, v = (
            each(x).view(BATCH, LENGTH, HEADS, -1).transpose(1, 2) for each in (self.query, self.key, self.value)
        )
        scores = q @ k.transpose(-2, -1) / math.sqrt(WIDTH // HEADS)
        scores = scores.masked_fill(torch.ones(LENGTH, LENGTH, dtype=torch.bool).triu(1), -math.inf)
        mixed = F.dropout(scores.softmax(-1), 0.1, self.training) @ v
        return self.out(mixed.transpose(1, 2).reshape(BATCH, LENGTH, WIDTH))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.norm1, self.attention = nn.LayerNorm(WIDTH, eps=1e-6), Attention()
        self.norm2, self.up, self.down = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64), nn.Linear(64, WIDTH)
        self.dropout = nn.Dropout(0.1)
        self.encoder = nn.TransformerEncoderLayer(WIDTH, HEADS, 48, dropout=0.1, batch_first=True)
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        x = self.words(tokens) * math.sqrt(WIDTH) + self.positions(torch.arange(LENGTH))
        x = x + self.dropout(self.attention(self.norm1(x)))
        x = x + self.down(F.gelu(self.up(self.norm2(x))))
        return self.head(self.encoder(x))


source = np.random.RandomState(0)
model = Model()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, betas=(0.9, 0.98), weight_decay=0.05)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    tokens = torch.tensor(source.randint(0, WORDS, (BATCH, LENGTH + 1)))
    logits = model(tokens[:, :-1])
    loss = F.cross_entropy(logits.reshape(-1, WORDS), tokens[:, 1:].reshape(-1), ignore_index=0)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    print("loss", loss.item())
model.eval()
with torch.no_grad():
    print(model(tokens[:, 1:]).argmax(-1).tolist())
