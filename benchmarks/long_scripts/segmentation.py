"""A small U-Net segments grey cell images, and an assert finds that its optimized copy gives other logits."""

from __future__ import annotations

import argparse
import copy

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def microscope(count: int, size: int) -> tuple[Tensor, Tensor]:
    coordinates = torch.arange(size, dtype=torch.float32)
    centres = size * torch.rand(count, 3, 2, 1, 1)
    radii = 2 + 2 * torch.rand(count, 3, 1, 1)
    distance = torch.hypot(coordinates[:, None] - centres[:, :, 0], coordinates - centres[:, :, 1])
    masks = (distance < radii).any(dim=1)
    images = 0.3 + 0.4 * masks + 0.08 * torch.randn(count, size, size)
    return images.unsqueeze(1), masks.long()


def standardize(images: Tensor) -> Tensor:
    return (images - images.mean(dim=(2, 3), keepdim=True)) / images.std(dim=(2, 3), keepdim=True)


class ConvBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, padding=1)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.4)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.norm(self.conv(x)))

    @torch.no_grad()
    def fold(self) -> None:
        gain = self.norm.weight / torch.sqrt(self.norm.running_var + self.norm.eps)
        self.conv.weight.mul_(gain.view(-1, 1, 1, 1))
        self.conv.bias.sub_(self.norm.running_mean).mul_(gain).add_(self.norm.bias)
        self.norm = nn.Identity()


class UNet(nn.Module):
    def __init__(self, channels: int, width: int, classes: int) -> None:
        super().__init__()
        self.enter = ConvBlock(channels, width)
        self.bottom = ConvBlock(width, 2 * width)
        self.leave = ConvBlock(3 * width, width)
        self.head = nn.Conv2d(width, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        skip = self.enter(standardize(images))
        deep = self.bottom(F.max_pool2d(skip, 2))
        deep = F.interpolate(deep, scale_factor=2.0, mode="nearest")
        return self.head(self.leave(torch.cat([skip, deep], dim=1)))


def soft_dice_loss(logits: Tensor, masks: Tensor) -> Tensor:
    cell = logits.softmax(dim=1)[:, 1]
    return 1 - (2 * (cell * masks).sum() + 1) / (cell.sum() + masks.sum() + 1)


def iou(predicted: Tensor, masks: Tensor) -> float:
    return (predicted & masks).sum().item() / max((predicted | masks).sum().item(), 1)


def train(model: UNet, args: argparse.Namespace) -> None:
    optimizer = torch.optim.RMSprop(model.parameters(), lr=args.lr)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, args.steps)
    for step in range(args.steps):
        images, masks = microscope(args.batch_size, args.size)
        if step % 2:
            images, masks = images.flip(-1), masks.flip(-1)
        logits = model(images)
        loss = F.cross_entropy(logits, masks) + soft_dice_loss(logits, masks)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        print(f"step {step} | loss {loss.item():.3f} | IoU {iou(logits.argmax(1), masks):.3f}")


class Predictor:
    """What is deployed: the norms are folded away, and images come one at a time."""

    def __init__(self, model: UNet, layout: str) -> None:
        self.model = copy.deepcopy(model).eval()
        for module in list(self.model.modules()):
            if isinstance(module, ConvBlock):
                module.fold()
        self.model.to(memory_format=getattr(torch, layout))

    @torch.no_grad()
    def __call__(self, image: Tensor) -> Tensor:
        return self.model(image.unsqueeze(0))[0]


def validate(model: UNet, predictor: Predictor, args: argparse.Namespace) -> float:
    images, masks = microscope(3, args.size)
    with torch.no_grad():
        expected = model.eval()(images)
    served = torch.stack([predictor(image) for image in images])
    drift = (served - expected).abs().max().item()
    assert drift < args.tolerance, f"the deployed model's logits differ from the trained one's by {drift:.3f}"
    return iou(served.argmax(1), masks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=20)
    parser.add_argument("--width", type=int, default=8)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--lr", type=float, default=5e-3)
    parser.add_argument("--layout", choices=["contiguous_format", "channels_last"], default="channels_last")
    parser.add_argument("--tolerance", type=float, default=1e-3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=9)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    model = UNet(channels=1, width=args.width, classes=2)
    train(model, args)
    print(f"deployed IoU {validate(model, Predictor(model, args.layout), args):.3f}")


if __name__ == "__main__":
    main()
