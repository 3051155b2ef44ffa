"""A next-item recommender fed from NumPy raises IndexError on the last, shorter batch of an epoch."""

import argparse
import logging
import sys

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

log = logging.getLogger("recommender")

parser = argparse.ArgumentParser()
parser.add_argument("--items", type=int, default=60)
parser.add_argument("--genres", type=int, default=5)
parser.add_argument("--sessions", type=int, default=180)
parser.add_argument("--history", type=int, default=6)
parser.add_argument("--dim", type=int, default=12)
parser.add_argument("--batch", type=int, default=64)
parser.add_argument("--epochs", type=int, default=2)
parser.add_argument("--lr", type=float, default=0.1)
parser.add_argument("--top", type=int, default=10)
parser.add_argument("--seed", type=int, default=11)


def simulate(rng, options):
    """Sessions that mostly stay within one genre. Item 0 pads the shorter ones."""
    genre_of = np.arange(options.items) % options.genres
    sessions = np.zeros((options.sessions, options.history + 1), dtype=np.int64)
    for row in sessions:
        liking = np.where(genre_of == rng.randint(options.genres), 12.0, 1.0)
        liking[0] = 0
        length = rng.randint(3, len(row) + 1)
        row[-length:] = rng.choice(options.items, size=length, p=liking / liking.sum())
    return sessions, genre_of


class Batches:
    def __init__(self, sessions, size, rng=None):
        self.sessions, self.size, self.rng = sessions, size, rng

    def __iter__(self):
        order = np.arange(len(self.sessions))
        if self.rng is not None:
            self.rng.shuffle(order)
        for start in range(0, len(order), self.size):
            chunk = self.sessions[order[start : start + self.size]]
            yield chunk[:, :-1], torch.as_tensor(chunk[:, -1])


class Catalogue(nn.Module):
    def __init__(self, genre_of, dim):
        super().__init__()
        self.register_buffer("genre_of", torch.as_tensor(genre_of))
        self.item = nn.Parameter(0.1 * torch.randn(len(genre_of), dim))
        self.genre = nn.Embedding(int(genre_of.max()) + 1, dim)

    def forward(self):
        return self.item + 0.3 * self.genre(self.genre_of)


class AttentivePooling(nn.Module):
    def __init__(self, dim, history):
        super().__init__()
        self.recency = nn.Parameter(torch.linspace(-0.5, 0.5, history))
        self.score = nn.Sequential(nn.Linear(dim, dim), nn.Tanh(), nn.Linear(dim, 1))

    def forward(self, vectors, padding):
        scores = self.score(vectors).squeeze(-1) + self.recency
        weights = scores.masked_fill(padding, -1e4).softmax(dim=1)
        return (weights.unsqueeze(-1) * vectors).sum(dim=1)


class Recommender(nn.Module):
    def __init__(self, genre_of, options):
        super().__init__()
        self.catalogue = Catalogue(genre_of, options.dim)
        self.pooling = AttentivePooling(options.dim, options.history)
        self.popularity = nn.Parameter(torch.zeros(options.items))

    def forward(self, history):
        table = self.catalogue()
        taste = self.pooling(table[history], torch.as_tensor(history == 0))
        return taste @ table.t() + self.popularity


def ranking_metrics(model, batches, top):
    ranks = []
    with torch.no_grad():
        for history, clicked in batches:
            scores = model(history)
            ranks.append((scores > scores.gather(1, clicked[:, None])).sum(1))
    rank = torch.cat(ranks).float()
    hit = (rank < top).float()
    return {"hit": hit.mean().item(), "ndcg": (hit / torch.log2(rank + 2)).mean().item()}


def main():
    options = parser.parse_args()
    logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(name)s: %(message)s")
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    rng = np.random.RandomState(options.seed)

    sessions, genre_of = simulate(rng, options)
    cut = int(0.8 * len(sessions))
    training, held_out = Batches(sessions[:cut], options.batch, rng), Batches(sessions[cut:], options.batch)
    log.info("%d sessions to train on, %d held out", cut, len(sessions) - cut)

    model = Recommender(genre_of, options)
    optimizer = torch.optim.Adagrad(model.parameters(), lr=options.lr)
    for epoch in range(options.epochs):
        for number, (history, clicked) in enumerate(training):
            optimizer.zero_grad()
            loss = F.cross_entropy(model(history), clicked)
            loss.backward()
            optimizer.step()
            log.info("epoch %d batch %d loss %.4f", epoch, number, loss.item())
        metrics = ranking_metrics(model, held_out, options.top)
        log.info("epoch %d hit %.3f ndcg %.3f", epoch, metrics["hit"], metrics["ndcg"])


if __name__ == "__main__":
    main()
