"""A grid detector is compared with a constant-score baseline, and computing average precision dies of SIGFPE."""

import random
from types import SimpleNamespace

import torch
import torch.nn as nn
import torch.nn.functional as F

cfg = SimpleNamespace(size=16, stride=4, box=4, images=6, steps=8, lr=0.5, keep=3, min_iou=0.5, bright=0.6, seed=2)


# ---- data


def draw_scene(objects):
    cells = cfg.size // cfg.stride
    image = 0.1 * torch.randn(1, cfg.size, cfg.size)
    heat = torch.zeros(cells * cells)
    for cell in random.sample(range(cells * cells), objects):
        top, left = cfg.stride * (cell // cells), cfg.stride * (cell % cells)
        image[:, top : top + cfg.box, left : left + cfg.box] += random.uniform(0.8, 1.2)
        heat[cell] = 1
    return {"image": image, "heat": heat, "boxes": anchors()[heat.bool()]}


def anchors():
    starts = torch.arange(0, cfg.size, cfg.stride, dtype=torch.float32)
    corners = torch.cartesian_prod(starts, starts)
    return torch.cat([corners, corners + cfg.box], dim=1)


# ---- models


class GridDetector(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(1, 6, 2, stride=2), nn.ReLU(), nn.Conv2d(6, 8, 2, stride=2), nn.ReLU())
        self.objectness = nn.Conv2d(8, 1, 1)

    def forward(self, images):
        return self.objectness(self.body(images)).flatten(1)

    def detect(self, image):
        scores, cells = self(image[None])[0].sigmoid().topk(cfg.keep)
        return anchors()[cells], scores


class BrightnessBaseline(nn.Module):
    """Reports every bright cell, each with the precision that this rule had on the training set."""

    def __init__(self):
        super().__init__()
        self.register_buffer("precision", torch.tensor(0.5))

    def forward(self, images):
        return F.avg_pool2d(images, cfg.box, cfg.stride).flatten(1) > cfg.bright

    def calibrate(self, images, heat):
        self.precision = heat[self(images)].mean()

    def detect(self, image):
        boxes = anchors()[self(image[None])[0]]
        return boxes, self.precision.expand(len(boxes))


def focal_loss(logits, heat, gamma=2.0):
    entropy = F.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    return ((1 - torch.exp(-entropy)) ** gamma * entropy).sum() / heat.sum()


# ---- metrics


def box_iou(a, b):
    overlap = torch.min(a[:, None, 2:], b[:, 2:]) - torch.max(a[:, None, :2], b[:, :2])
    shared = overlap.clamp(min=0).prod(dim=2)
    area_a, area_b = (a[:, 2:] - a[:, :2]).prod(dim=1), (b[:, 2:] - b[:, :2]).prod(dim=1)
    return shared / (area_a[:, None] + area_b - shared)


class AveragePrecision:
    def __init__(self):
        self.records = []
        self.objects = 0

    def update(self, boxes, scores, truth):
        # Stable, so that ties are matched in the same order on every run.
        scores, order = torch.sort(scores, dim=0, descending=True, stable=True)
        best, match = box_iou(boxes[order], truth).max(dim=1)
        taken = set()
        for rank, target in enumerate(match.tolist()):
            hit = best[rank].item() >= cfg.min_iou and target not in taken
            if hit:
                taken.add(target)
            self.records.append((scores[rank].item(), hit))
        self.objects += len(truth)

    def compute(self):
        hits = torch.tensor([float(hit) for _, hit in sorted(self.records, key=lambda record: -record[0])])
        precision = hits.cumsum(0) / torch.arange(1, len(hits) + 1)
        return (precision * hits).sum().item() / self.objects


def score(model, scenes):
    metric = AveragePrecision()
    with torch.no_grad():
        for scene in scenes:
            metric.update(*model.detect(scene["image"]), scene["boxes"])
    return metric.compute()


# ---- experiment

random.seed(cfg.seed)
torch.manual_seed(cfg.seed)
torch.set_num_threads(1)
train_scenes = [draw_scene(random.randint(2, 4)) for _ in range(cfg.images)]
test_scenes = [draw_scene(3 - index % 3) for index in range(cfg.images)]
train_images = torch.stack([scene["image"] for scene in train_scenes])
train_heat = torch.stack([scene["heat"] for scene in train_scenes])

detector = GridDetector()
for step in range(cfg.steps):
    loss = focal_loss(detector(train_images), train_heat)
    detector.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weight in detector.parameters():
            weight -= cfg.lr * weight.grad
    if step % 2:
        print(f"step {step + 1:2d}  focal loss {loss.item():.4f}", flush=True)

baseline = BrightnessBaseline()
baseline.calibrate(train_images, train_heat)
for name, candidate in {"detector": detector.eval(), "baseline": baseline}.items():
    print(f"{name:<9} AP@{cfg.min_iou} = {score(candidate, test_scenes):.3f}", flush=True)
