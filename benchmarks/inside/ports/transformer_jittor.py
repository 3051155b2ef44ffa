"""A right port of transformer_torch.py to Jittor. It draws its own initial weights."""

import math
import sys

import jittor as jt
import numpy as np
from jittor import nn

WORDS, WIDTH, HEADS, BATCH, LENGTH = 50, 32, 4, 6, 12


class Attention(nn.Module):
    def __init__(self, is_causal):
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.dropout, self.is_causal = nn.Dropout(0.1), is_causal

    def split(self, x):
        return x.reshape(BATCH, LENGTH, HEADS, -1).transpose(0, 2, 1, 3)

    def execute(self, x):
        q, k, v = self.split(self.query(x)), self.split(self.key(x)), self.split(self.value(x))
        scores = jt.matmul(q, k.transpose(0, 1, 3, 2))
        scores = scores / math.sqrt(WIDTH // HEADS)
        if self.is_causal:
            scores = scores + jt.array(np.triu(np.full((LENGTH, LENGTH), -1e9, "float32"), 1))
        weights = nn.softmax(scores, dim=-1)
        mixed = jt.matmul(self.dropout(weights), v)
        return self.out(mixed.transpose(0, 2, 1, 3).reshape(BATCH, LENGTH, WIDTH))


class EncoderLayer(nn.Module):
    def __init__(self):
        self.self_attn, self.dropout = Attention(is_causal=False), nn.Dropout(0.1)
        self.linear1, self.linear2 = nn.Linear(WIDTH, 48), nn.Linear(48, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def execute(self, x):
        x = self.norm1(x + self.dropout(self.self_attn(x)))
        hidden = self.dropout(nn.relu(self.linear1(x)))
        return self.norm2(x + self.dropout(self.linear2(hidden)))


class Model(nn.Module):
    def __init__(self):
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.norm1, self.attention = nn.LayerNorm(WIDTH, eps=1e-6), Attention(is_causal=True)
        self.norm2, self.up, self.down = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64), nn.Linear(64, WIDTH)
        self.dropout = nn.Dropout(0.1)
        self.encoder = EncoderLayer()
        self.head = nn.Linear(WIDTH, WORDS)

    def execute(self, tokens):
        x = self.words(tokens) * math.sqrt(WIDTH)
        x = x + self.positions(jt.arange(LENGTH))
        x = x + self.dropout(self.attention(self.norm1(x)))
        hidden = nn.gelu(self.up(self.norm2(x)))
        x = x + self.down(hidden)
        return self.head(self.encoder(x))


source = np.random.RandomState(0)
model = Model()
model.train()
optimizer = nn.AdamW(model.parameters(), 3e-3, betas=(0.9, 0.98), weight_decay=0.05)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    tokens = jt.array(source.randint(0, WORDS, (BATCH, LENGTH + 1)))
    logits = model(tokens[:, :-1])
    loss = nn.cross_entropy_loss(logits.reshape(-1, WORDS), tokens[:, 1:].reshape(-1), ignore_index=0)
    optimizer.backward(loss)
    optimizer.clip_grad_norm(1.0)
    optimizer.step()
    print("loss", loss.item())
model.eval()
with jt.no_grad():
    print(model(tokens[:, 1:]).argmax(-1)[0].tolist())
