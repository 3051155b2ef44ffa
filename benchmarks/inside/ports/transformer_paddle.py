"""A right port of transformer_torch.py to Paddle. It draws its own initial weights."""

import math
import sys

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import nn

WORDS, WIDTH, HEADS, BATCH, LENGTH = 50, 32, 4, 6, 12


class Attention(nn.Layer):
    def __init__(self):
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def split(self, x):
        return x.reshape([BATCH, LENGTH, HEADS, -1]).transpose([0, 2, 1, 3])

    def forward(self, x):
        q = self.split(self.q_proj(x)) * (WIDTH // HEADS) ** -0.5
        k, v = self.split(self.k_proj(x)), self.split(self.v_proj(x))
        mask = paddle.triu(paddle.full([LENGTH, LENGTH], -1e9), 1)
        weights = F.softmax(paddle.matmul(q, k, transpose_y=True) + mask, axis=-1)
        mixed = paddle.matmul(F.dropout(weights, 0.1, training=self.training), v)
        mixed = mixed.transpose([0, 2, 1, 3]).reshape([BATCH, LENGTH, WIDTH])
        return self.out_proj(mixed)


class Model(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.norm1, self.attention = nn.LayerNorm(WIDTH, epsilon=1e-6), Attention()
        self.norm2, self.up, self.down = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64), nn.Linear(64, WIDTH)
        self.dropout = nn.Dropout(0.1)
        self.encoder = nn.TransformerEncoderLayer(WIDTH, HEADS, 48, dropout=0.1)
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        x = self.words(tokens) * math.sqrt(WIDTH)
        x = x + self.positions(paddle.arange(LENGTH))
        x = x + self.dropout(self.attention(self.norm1(x)))
        hidden = F.gelu(self.up(self.norm2(x)))
        x = x + self.down(hidden)
        return self.head(self.encoder(x))


source = np.random.RandomState(0)
model = Model()
clip = nn.ClipGradByGlobalNorm(1.0)
optimizer = paddle.optimizer.AdamW(3e-3, 0.9, 0.98, parameters=model.parameters(), weight_decay=0.05, grad_clip=clip)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
    tokens = paddle.to_tensor(source.randint(0, WORDS, (BATCH, LENGTH + 1)))
    logits = model(tokens[:, :-1])
    loss = F.cross_entropy(logits, tokens[:, 1:], ignore_index=0)
    loss.backward()
    optimizer.step()
    optimizer.clear_grad()
    print("loss", loss.item())
model.eval()
with paddle.no_grad():
    print(model(tokens[:, 1:]).argmax(-1).tolist())
