"""Denoise signals. A float mask meets a bitwise operator, and lazy execution reports it only when the loss is read."""

import argparse

import jittor as jt
import numpy as np
from jittor import nn

LENGTH = 12


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rate", type=float, default=0.01)
    return parser.parse_args()


class Recorder:
    """Makes noisy sine waves of uneven length, with some samples lost."""

    def __init__(self, seed):
        self.source = np.random.RandomState(seed)

    def clean(self):
        phase = self.source.uniform(0, np.pi)
        return np.sin(np.linspace(0, 4, LENGTH) + phase).astype(np.float32)

    def noisy(self, signal):
        return (signal + self.source.normal(0, 0.1, LENGTH)).astype(np.float32)

    def valid(self):
        length = self.source.randint(LENGTH // 2, LENGTH + 1)
        return np.arange(LENGTH) < length

    def received(self):
        return (self.source.rand(LENGTH) > 0.1).astype(np.float32)  # planted

    def example(self):
        clean = self.clean()
        return {"clean": clean, "noisy": self.noisy(clean), "valid": self.valid(), "received": self.received()}


def collate(examples):
    batch = {}
    for key in examples[0]:
        columns = [example[key] for example in examples]
        batch[key] = jt.array(np.stack(columns))
    return batch


def batches(recorder, count, size):
    for _ in range(count):
        yield collate([recorder.example() for _ in range(size)])


class Denoiser(nn.Module):
    def __init__(self):
        self.gain = jt.ones((LENGTH,))

    def execute(self, signal):
        return signal * self.gain


def usable(batch):
    return jt.bitwise_and(batch["valid"], batch["received"])


def masked_error(prediction, batch):
    difference = prediction - batch["clean"]
    return (difference * difference * usable(batch)).sum()


class Average:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def add(self, value):
        self.total += value
        self.count += 1

    def __str__(self):
        return f"{self.total / self.count:.4f}"


def evaluate(model, recorder, size):
    average = Average()
    for batch in batches(recorder, 2, size):
        loss = masked_error(model(batch["noisy"]), batch)
        average.add(loss.item())
    return average


def main():
    arguments = parse_arguments()
    model, recorder = Denoiser(), Recorder(0)
    optimiser = nn.SGD(model.parameters(), arguments.rate)
    for epoch in range(arguments.epochs):
        print(f"before epoch {epoch}: loss {evaluate(model, recorder, arguments.batch_size)}")
        for batch in batches(recorder, 4, arguments.batch_size):
            optimiser.step(masked_error(model(batch["noisy"]), batch))


if __name__ == "__main__":
    main()
