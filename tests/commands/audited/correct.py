"""Training and inference that nothing is wrong with. It prints all that watching could disturb."""

import hashlib
import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(inplace=True), nn.MaxPool2d(2))
        self.words = nn.Embedding(50, 16, padding_idx=0)
        layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 1, enable_nested_tensor=True)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(16, 5))

    def forward(self, images, words):
        with torch.autocast("cpu", torch.bfloat16):
            seen = self.stem(images).mean((2, 3))
        read = self.encoder(self.words(words), src_key_padding_mask=words == 0)
        scores = (read @ seen.float()[:, :, None]).masked_fill(words[..., None] == 0, torch.finfo(torch.float32).min)
        return checkpoint(self.head, (read * scores.softmax(1)).sum(1), use_reentrant=True)


for seed in torch.manual_seed, np.random.seed, random.seed:
    seed(0)
net = Net().to(memory_format=torch.channels_last)
optimizer = torch.optim.AdamW(net.parameters())
words = torch.randint(1, 50, (8, 7)) * (torch.arange(7) < 5)
# The images are small, since without AVX-512 torch 1.12.1 really does sum a convolution's gradient in bfloat16.
data = torch.utils.data.TensorDataset(torch.rand(8, 6, 6, 3).permute(0, 3, 1, 2), words, torch.randint(5, (8,)))
for images, sentences, labels in torch.utils.data.DataLoader(data, 4, shuffle=True, num_workers=1):
    loss = F.cross_entropy(net(images.contiguous(memory_format=torch.channels_last), sentences), labels)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(net.parameters(), 1.0)
    optimizer.step()
    print(loss.item().hex())

with torch.no_grad():  # a fused kernel, which leaves zeros where the padding is
    print(net.eval().encoder(net.words(words), src_key_padding_mask=words == 0)[0, -1].tolist())
if hasattr(torch, "compile"):
    print(torch.compile(net.head, backend="eager", fullgraph=True)(torch.ones(16)).tolist())
else:
    print(torch.jit.script(net.encoder.layers[0].self_attn)(*[torch.ones(1, 2, 16)] * 3)[0].tolist())
buffer = torch.zeros(3).add(1)
buffer.resize_(1000)
print(hashlib.sha256(b"".join(each.detach().numpy().tobytes() for each in net.parameters())).hexdigest())
print(torch.rand(1).item(), np.random.rand(), random.random())
