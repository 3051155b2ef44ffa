"""Learn the weights of word lattices. Summing their arc posteriors sends a gradient that k2 refuses."""

import argparse
import random

import k2
import torch
from torch import nn

WORDS = ["<eps>", "the", "a", "cat", "cap", "sat", "sang", "down", "town"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rate", type=float, default=0.01)
    return parser.parse_args()


def alternatives(word):
    """The word, and those that it could be mistaken for."""
    close = [other for other in WORDS[1:] if other[0] == word[0] or other[-1] == word[-1]]
    return [WORDS.index(other) for other in close]


def make_lattice(sentence):
    lines = []
    for state, word in enumerate(sentence):
        lines += [f"{state} {state + 1} {label} 0" for label in alternatives(word)]
    final = len(sentence) + 1
    return k2.Fsa.from_str("\n".join([*lines, f"{final - 1} {final} -1 0", str(final)]))


def make_corpus(count):
    source = random.Random(0)
    slots = [WORDS[1:3], WORDS[3:5], WORDS[5:7], WORDS[7:]]
    return [[source.choice(slot) for slot in slots[: source.randint(2, 4)]] for _ in range(count)]


def batches(corpus, size):
    for start in range(0, len(corpus), size):
        yield k2.create_fsa_vec([make_lattice(sentence) for sentence in corpus[start : start + size]])


class Scorer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(len(WORDS) + 1, 12)
        self.output = nn.Linear(12, 1)

    def forward(self, lattices):
        labels = lattices.labels.long() + 1
        lattices.scores = self.output(torch.tanh(self.embedding(labels))).squeeze(1)
        return lattices


class Objective:
    """The likelihood, and after a warm-up a term that keeps the posteriors spread out."""

    def __init__(self, warm_up):
        self.warm_up, self.steps = warm_up, 0

    def likelihood(self, lattices):
        return lattices.get_tot_scores(use_double_scores=False, log_semiring=True).mean()

    def spread(self, lattices):
        posteriors = lattices.get_arc_post(use_double_scores=False, log_semiring=True)
        return posteriors.sum()  # planted

    def __call__(self, lattices):
        self.steps += 1
        if self.steps <= self.warm_up:
            return -self.likelihood(lattices)
        return -self.likelihood(lattices) - 0.01 * self.spread(lattices)


def best_words(lattices):
    paths = k2.shortest_path(lattices, use_double_scores=False)
    return [WORDS[label] for label in paths[0].labels.tolist() if label > 0]


def train_epoch(scorer, objective, optimiser, corpus, size):
    for lattices in batches(corpus, size):
        optimiser.zero_grad()
        loss = objective(scorer(lattices))
        loss.backward()
        nn.utils.clip_grad_norm_(scorer.parameters(), 5.0)
        optimiser.step()
    return loss.item()


def main():
    arguments = parse_arguments()
    corpus, scorer = make_corpus(32), Scorer()
    objective, optimiser = Objective(warm_up=2), torch.optim.Adam(scorer.parameters(), arguments.rate)
    for epoch in range(arguments.epochs):
        loss = train_epoch(scorer, objective, optimiser, corpus, arguments.batch_size)
        print(f"epoch {epoch}: loss {loss:.3f}, {best_words(scorer(next(batches(corpus, 1))))}")


if __name__ == "__main__":
    main()
