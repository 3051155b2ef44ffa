"""Train a small segmenter. A warp casts the normalised image to uint8, and the first convolution refuses it."""

import argparse
import random

import numpy as np
import paddle
from paddle import nn

CLASSES = 4


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rate", type=float, default=0.01)
    return parser.parse_args()


class Normalize:
    def __call__(self, data):
        data["image"] = (data["image"].astype(np.float32) / 255 - 0.5) / 0.5
        return data


class RandomShift:
    def __init__(self, most):
        self.most = most

    def __call__(self, data):
        shift = random.randint(-self.most, self.most)
        data["image"] = np.roll(np.uint8(data["image"]), shift, 1)  # planted
        data["label"] = np.roll(data["label"], shift, 1)
        return data


class RandomFlip:
    def __call__(self, data):
        if random.random() < 0.5:
            data["image"] = data["image"][::-1]
            data["label"] = data["label"][::-1]
        return data


class Compose:
    def __init__(self, *steps):
        self.steps = steps

    def __call__(self, data):
        for step in self.steps:
            data = step(data)
        data["image"] = np.transpose(data["image"], (2, 0, 1))
        return data


class Scenes(paddle.io.Dataset):
    def __init__(self, count, transform):
        self.count, self.transform = count, transform

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        source = np.random.RandomState(index)
        data = {"image": source.randint(0, 256, (24, 24, 3), dtype=np.uint8)}
        data["label"] = source.randint(0, CLASSES, (24, 24), dtype=np.uint8)
        return self.transform(data)


class Segmenter(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2D(3, 16, 3, padding=1), nn.BatchNorm2D(16), nn.ReLU())
        self.head = nn.Conv2D(16, CLASSES, 1)

    def forward(self, images):
        return self.head(self.stem(images))


def train(model, loader, arguments):
    optimiser = paddle.optimizer.Momentum(arguments.rate, parameters=model.parameters())
    criterion = nn.CrossEntropyLoss(axis=1)
    for epoch in range(arguments.epochs):
        for data in loader:
            images = data["image"]
            labels = data["label"].astype("int64")
            loss = criterion(model(images), labels)
            loss.backward()
            optimiser.step()
            optimiser.clear_grad()
        print(f"epoch {epoch}: loss {float(loss):.3f}")


def main():
    arguments = parse_arguments()
    scenes = Scenes(32, Compose(Normalize(), RandomShift(3), RandomFlip()))
    loader = paddle.io.DataLoader(scenes, batch_size=arguments.batch_size, num_workers=arguments.workers)
    train(Segmenter(), loader, arguments)


if __name__ == "__main__":
    main()
