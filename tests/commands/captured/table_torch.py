"""Fit a classifier to a table. Its labels are encoded as int32, and the loss refuses them."""

import argparse

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

SPECIES = ["ash", "beech", "cedar", "elm", "fir"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rate", type=float, default=0.01)
    return parser.parse_args()


def read_table(count):
    source = np.random.RandomState(1)
    return [
        {
            "girth": source.rand(),
            "height": 30 * source.rand(),
            "age": source.randint(200),
            "species": source.choice(SPECIES),
        }
        for _ in range(count)
    ]


class LabelEncoder:
    def fit(self, names):
        self.classes = sorted(set(names))
        return self

    def transform(self, names):
        return np.array([self.classes.index(name) for name in names], dtype=np.int32)  # planted


class Scaler:
    def fit(self, features):
        self.mean, self.std = features.mean(0), features.std(0)
        return self

    def transform(self, features):
        return ((features - self.mean) / self.std).astype(np.float32)


class Rows(Dataset):
    def __init__(self, features, labels):
        self.features, self.labels = features, labels

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, index):
        return self.features[index], self.labels[index]


def prepare(table):
    names = [row["species"] for row in table]
    features = np.array([[row["girth"], row["height"], row["age"]] for row in table])
    labels = LabelEncoder().fit(names).transform(names)
    features = Scaler().fit(features).transform(features)
    order = np.random.permutation(len(table))
    held_out, kept = order[:16], order[16:]
    return Rows(features[kept], labels[kept]), Rows(features[held_out], labels[held_out])


class Learner:
    def __init__(self, rate):
        self.model = nn.Sequential(nn.Linear(3, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, len(SPECIES)))
        self.criterion = nn.CrossEntropyLoss()
        self.optimiser = torch.optim.Adam(self.model.parameters(), rate)
        try:
            self.model(torch.zeros(2, 3, dtype=torch.float64))
            self.dtype = torch.float64
        except RuntimeError:
            self.dtype = torch.float32

    def step(self, features, labels):
        self.optimiser.zero_grad()
        loss = self.criterion(self.model(features.to(self.dtype)), labels.view(-1))
        loss.backward()
        self.optimiser.step()

    def accuracy(self, loader):
        hits = [self.model(features).argmax(1) == labels for features, labels in loader]
        return torch.cat(hits).float().mean().item()


def main():
    arguments = parse_arguments()
    training, validation = prepare(read_table(96))
    learner = Learner(arguments.rate)
    for epoch in range(arguments.epochs):
        for features, labels in DataLoader(training, arguments.batch_size, num_workers=arguments.workers):
            learner.step(features, labels)
        print(f"epoch {epoch}: accuracy {learner.accuracy(DataLoader(validation, 16)):.2f}")


if __name__ == "__main__":
    main()
