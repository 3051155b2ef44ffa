"""An early-exit ShuffleNet is evaluated at several thresholds, and the process dies of SIGFPE at a low one."""

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import nn


@dataclass(frozen=True)
class Experiment:
    classes: int = 3
    image_size: int = 8
    width: int = 8
    groups: int = 2
    stages: int = 3
    steps: int = 6
    batch_size: int = 12
    lr: float = 0.2
    thresholds: tuple = (0.95, 0.6, 0.4, 0.3)


@dataclass
class Tally:
    seen: int = 0
    correct: int = 0
    exits: list = field(default_factory=list)

    def add(self, predictions, depths, labels):
        self.seen += len(labels)
        self.correct += int((predictions == labels).sum())
        self.exits += depths.tolist()

    def __str__(self):
        return f"accuracy {self.correct / self.seen:.2f}, {sum(self.exits) / self.seen:.2f} stages an image"


def textures(count, experiment):
    """Stripes whose colour and direction depend on the class."""
    labels = torch.randint(experiment.classes, (count,))
    ramp = torch.arange(experiment.image_size, dtype=torch.float32)
    angle = labels.view(-1, 1, 1) * 1.05
    stripes = torch.sin(1.5 * (angle.cos() * ramp[:, None] + angle.sin() * ramp))
    tint = F.one_hot(labels % 3, 3).view(count, 3, 1, 1)
    images = stripes[:, None] + 0.5 * tint
    return images + 0.4 * torch.randn_like(images), labels


def conv_bn(inputs, outputs, kernel, groups=1, activate=True):
    layers = [nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)]
    layers.append(nn.BatchNorm2d(outputs, momentum=0.5))
    if activate:
        layers.append(nn.ReLU())
    return nn.Sequential(*layers)


class ShuffleUnit(nn.Module):
    def __init__(self, width, groups):
        super().__init__()
        self.groups = groups
        self.squeeze = conv_bn(width, width, 1, groups)
        self.shuffle = nn.ChannelShuffle(groups)
        self.depthwise = conv_bn(width, width, 3, width, activate=False)
        self.expand = conv_bn(width, width, 1, groups, activate=False)

    def mix(self, x):
        if not x.requires_grad:
            return self.shuffle(x)
        # The built-in layer has no derivative on the CPU.
        return x.unflatten(1, (self.groups, x.size(1) // self.groups)).transpose(1, 2).flatten(1, 2)

    def forward(self, x):
        return F.relu(x + self.expand(self.depthwise(self.mix(self.squeeze(x)))))


class Exit(nn.Module):
    def __init__(self, width, classes):
        super().__init__()
        self.linear = nn.Linear(width, classes)

    def forward(self, x):
        return self.linear(x.mean(dim=(2, 3)))


class Cascade(nn.Module):
    def __init__(self, experiment):
        super().__init__()
        self.stem = conv_bn(3, experiment.width, 3)
        self.units = nn.ModuleList(ShuffleUnit(experiment.width, experiment.groups) for _ in range(experiment.stages))
        self.exits = nn.ModuleList(Exit(experiment.width, experiment.classes) for _ in range(experiment.stages))

    def forward(self, images):
        x, outputs = self.stem(images), []
        for depth, unit in enumerate(self.units):
            x = unit(x)
            outputs.append(self.exits[depth](x))
        return outputs

    @torch.no_grad()
    def predict(self, images, threshold):
        predictions = torch.zeros(len(images), dtype=torch.long)
        depths = torch.zeros_like(predictions)
        waiting = torch.arange(len(images))
        x = self.stem(images)
        for depth, unit in enumerate(self.units):
            x = unit(x)
            confidence, guess = self.exits[depth](x).softmax(dim=1).max(dim=1)
            predictions[waiting] = guess
            depths[waiting] = depth + 1
            unsure = confidence < threshold
            x, waiting = x[unsure], waiting[unsure]
        return predictions, depths


def train(model, experiment):
    model.train()
    for step in range(experiment.steps):
        images, labels = textures(experiment.batch_size, experiment)
        losses = torch.stack([F.cross_entropy(logits, labels) for logits in model(images)])
        model.zero_grad()
        losses.mean().backward()
        for parameter in model.parameters():
            parameter.data.add_(parameter.grad, alpha=-experiment.lr)
        print(f"step {step}:", " ".join(f"{loss:.3f}" for loss in losses.tolist()), flush=True)


def compare_thresholds(model, experiment):
    model.eval()
    batches = [textures(experiment.batch_size, experiment) for _ in range(2)]
    for threshold in experiment.thresholds:
        tally = Tally()
        for images, labels in batches:
            tally.add(*model.predict(images, threshold), labels)
        print(f"threshold {threshold}: {tally}", flush=True)


if __name__ == "__main__":
    torch.manual_seed(5)
    torch.set_num_threads(1)
    experiment = Experiment()
    cascade = Cascade(experiment)
    train(cascade, experiment)
    compare_thresholds(cascade, experiment)
