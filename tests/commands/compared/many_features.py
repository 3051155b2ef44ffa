"""A right program that uses much of torch: workers, autocast, packed sequences, nested tensors, an average, L-BFGS."""

import copy

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

LENGTHS = [7, 5, 6, 7]


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.conv = nn.Embedding(30, 8), nn.utils.spectral_norm(nn.Conv1d(8, 8, 3, padding=1))
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)
        self.recurrent, self.head = nn.GRU(8, 8, 2, dropout=0.2, batch_first=True), nn.Linear(8, 3)

    def forward(self, tokens):
        x = self.conv(self.words(tokens).transpose(1, 2)).transpose(1, 2)
        x = self.encoder(x, src_key_padding_mask=torch.arange(7) >= torch.tensor(LENGTHS)[:, None])
        packed = nn.utils.rnn.pack_padded_sequence(x, LENGTHS, batch_first=True, enforce_sorted=False)
        x, _ = nn.utils.rnn.pad_packed_sequence(self.recurrent(packed)[0], batch_first=True)
        return self.head(F.max_pool1d(x.relu().transpose(1, 2), 7)[..., 0])


model = Net()
average, optimizer = copy.deepcopy(model), torch.optim.RMSprop(model.parameters(), 1e-2)
data = TensorDataset(torch.randint(30, (24, 7)), torch.randint(3, (24,)))
for tokens, labels in DataLoader(data, 4, shuffle=True, num_workers=1):
    with torch.autocast("cpu", torch.bfloat16):
        loss = F.cross_entropy(model(tokens), labels)
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1)
    optimizer.step()
    with torch.no_grad():
        for kept, weight in zip(average.parameters(), model.parameters(), strict=True):
            kept.lerp_(weight, 0.1)

torch.save(model.state_dict(), "model.pt")
average.load_state_dict(torch.load("model.pt"))
with torch.inference_mode():
    print(average.eval()(tokens).topk(2)[1], torch.linalg.svd(model.head.weight)[1], tokens.sort()[1])

point = torch.randn(5, requires_grad=True)
search = torch.optim.LBFGS([point], max_iter=4)


def closure():
    search.zero_grad()
    distance = (point - 1).pow(4).sum()
    distance.backward()
    return distance


search.step(closure)
probe = torch.randn(4, 8, requires_grad=True)
torch.autograd.grad(model.head(probe).tanh().sum(), probe, create_graph=True)[0].norm().backward()
