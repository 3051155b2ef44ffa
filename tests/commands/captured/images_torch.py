"""Train a small image classifier. An augmentation leaves uint8, and normalising fails in a loader's worker."""

import argparse
import random

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

MEAN, STD = (0.49, 0.48, 0.45), (0.25, 0.24, 0.26)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rate", type=float, default=0.01)
    return parser.parse_args()


class RandomFlip:
    def __call__(self, image):
        return image[:, ::-1].copy() if random.random() < 0.5 else image


class Brighten:
    def __init__(self, most):
        self.most = most

    def __call__(self, image):
        shifted = image + random.uniform(-self.most, self.most)
        return np.clip(shifted, 0, 255).astype(np.uint8)  # planted


class PadAndCrop:
    def __init__(self, margin):
        self.margin = margin

    def __call__(self, image):
        size, margin = len(image), self.margin
        padded = np.pad(image, ((margin, margin), (margin, margin), (0, 0)), "reflect")
        top, left = random.randint(0, 2 * margin), random.randint(0, 2 * margin)
        return padded[top : top + size, left : left + size]


def to_tensor(image):
    channels_first = np.ascontiguousarray(image.transpose(2, 0, 1))
    return torch.from_numpy(channels_first)


def normalise(tensor):
    for channel, mean, std in zip(tensor, torch.tensor(MEAN)[:, None, None], torch.tensor(STD)[:, None, None]):
        channel.sub_(mean).div_(std)
    return tensor


class Pictures(Dataset):
    def __init__(self, count, steps):
        source = np.random.RandomState(0)
        self.images = [source.randint(0, 256, (16, 16, 3), dtype=np.uint8) for _ in range(count)]
        self.labels = source.randint(0, 10, count)
        self.steps = steps

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        image = self.images[index].astype(np.float32)
        for step in self.steps:
            image = step(image)
        return {"image": image, "label": int(self.labels[index])}


def make_model():
    layers = [nn.Conv2d(3, 8, 3, padding=1), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 10)]
    return nn.Sequential(*layers)


def train_epoch(model, loader, optimiser):
    total = 0.0
    for batch in loader:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(batch["image"]), batch["label"])
        loss.backward()
        optimiser.step()
        total += loss.item()
    return total / len(loader)


def main():
    arguments = parse_arguments()
    steps = [RandomFlip(), Brighten(20), PadAndCrop(2), to_tensor, normalise]
    loader = DataLoader(Pictures(64, steps), arguments.batch_size, shuffle=True, num_workers=arguments.workers)
    model = make_model()
    optimiser = torch.optim.SGD(model.parameters(), arguments.rate)
    for epoch in range(arguments.epochs):
        print(f"epoch {epoch}: loss {train_epoch(model, loader, optimiser):.3f}")


if __name__ == "__main__":
    main()
