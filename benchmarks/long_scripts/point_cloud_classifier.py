"""A pillar network classifies point clouds through a sparse bird's-eye view, and backward raises a RuntimeError."""

import math
from collections import Counter
from typing import NamedTuple

import torch
from torch import nn

SHAPES = ["ring", "line", "cluster"]


class Settings(NamedTuple):
    points: int = 40
    grid: int = 8
    features: int = 6
    batch: int = 6
    iterations: int = 5
    step_size: float = 0.1
    jitter: float = 0.03


def sample_cloud(kind, settings):
    t = torch.rand(settings.points)
    angle = 2 * math.pi * torch.rand(())
    if kind == "ring":
        xy = 0.7 * torch.stack([torch.cos(2 * math.pi * t), torch.sin(2 * math.pi * t)], dim=1)
    elif kind == "line":
        xy = (1.6 * t[:, None] - 0.8) * torch.stack([angle.cos(), angle.sin()])
    else:
        xy = 0.2 * torch.randn(settings.points, 2)
    cloud = torch.cat([xy, torch.rand(settings.points, 1)], dim=1)
    return (cloud + settings.jitter * torch.randn_like(cloud)).clamp(-0.999, 0.999)


def collate(settings):
    labels = torch.randint(len(SHAPES), (settings.batch,))
    clouds = [sample_cloud(SHAPES[label], settings) for label in labels.tolist()]
    owner = torch.arange(settings.batch).repeat_interleave(settings.points)
    return torch.cat(clouds), owner, labels


def pillarize(points, owner, grid):
    """The occupied cells as (cloud, row, column), and the cell of each point."""
    cell = ((points[:, :2] + 1) / 2 * grid).long()
    keys = torch.cat([owner[:, None], cell], dim=1)
    return torch.unique(keys, dim=0, return_inverse=True)


def pool(values, membership, cells):
    total = values.new_zeros(cells, values.shape[1]).index_add(0, membership, values)
    return total / torch.bincount(membership, minlength=cells)[:, None]


class PillarEncoder(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(6, features, bias=False), nn.BatchNorm1d(features), nn.ReLU())

    def forward(self, points, membership, cells):
        offsets = points - pool(points, membership, cells)[membership]
        return pool(self.net(torch.cat([points, offsets], dim=1)), membership, cells)


class BirdsEyeView(nn.Module):
    def __init__(self, grid):
        super().__init__()
        self.grid = grid

    def forward(self, coordinates, pillars):
        clouds = int(coordinates[:, 0].max()) + 1
        size = (clouds, self.grid, self.grid, pillars.shape[1])
        canvas = torch.sparse_coo_tensor(coordinates.t(), pillars, size).to_dense()
        # As an image: channels first, with y down the rows and x along them.
        return canvas.permute(0, 3, 2, 1).contiguous()


class PillarNet(nn.Module):
    def __init__(self, settings):
        super().__init__()
        self.grid = settings.grid
        self.encoder = PillarEncoder(settings.features)
        self.view = BirdsEyeView(settings.grid)
        self.backbone = nn.Sequential(
            nn.Conv2d(settings.features, 8, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(8, 12, 3, padding=1),
            nn.ReLU(),
        )
        self.classifier = nn.Linear(12, len(SHAPES))

    def forward(self, points, owner):
        coordinates, membership = pillarize(points, owner, self.grid)
        pillars = self.encoder(points, membership, len(coordinates))
        maps = self.backbone(self.view(coordinates, pillars))
        return self.classifier(maps.amax(dim=(2, 3)))


def descend(model, loss, step_size):
    parameters = list(model.parameters())
    gradients = torch.autograd.grad(loss, parameters)
    with torch.no_grad():
        for index, parameter in enumerate(parameters):
            parameter.sub_(gradients[index], alpha=step_size)


def confusion(model, settings, batches=2):
    counts = Counter()
    model.eval()
    for _ in range(batches):
        points, owner, labels = collate(settings)
        with torch.no_grad():
            guesses = model(points, owner).argmax(1)
        counts.update(map(tuple, torch.stack([labels, guesses], dim=1).tolist()))
    return counts


def run(settings):
    model = PillarNet(settings)
    criterion = nn.CrossEntropyLoss(label_smoothing=0.05)
    for iteration in range(settings.iterations):
        points, owner, labels = collate(settings)
        loss = criterion(model(points, owner), labels)
        print(f"[{iteration + 1}/{settings.iterations}] loss={loss.item():.4f}")
        descend(model, loss, settings.step_size)

    counts = confusion(model, settings)
    for truth, name in enumerate(SHAPES):
        print(f"{name:>8}", *(f"{counts[truth, guess]:3d}" for guess in range(len(SHAPES))))


torch.manual_seed(3)
torch.set_num_threads(1)
run(Settings())
