"""A Fourier neural operator learns the heat equation, and writing its compact checkpoint raises KeyError."""

import argparse
import io
import math

import torch
from torch import nn


def parse_args():
    parser = argparse.ArgumentParser(description="1-D Fourier neural operator")
    parser.add_argument("--resolution", type=int, default=32)
    parser.add_argument("--modes", type=int, default=6)
    parser.add_argument("--width", type=int, default=8)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--samples", type=int, default=40)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--lr", type=float, default=0.05)
    parser.add_argument("--viscosity", type=float, default=0.02)
    parser.add_argument("--checkpoint-bits", type=int, choices=[16, 32], default=16)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def heat_equation(samples, resolution, viscosity):
    """Random periodic initial conditions, and the exact solutions one unit of time later."""
    x = torch.arange(resolution) * (2 * math.pi / resolution)
    k = torch.arange(1.0, 6.0).view(1, -1, 1)
    amplitude = torch.randn(samples, 5, 1) / k
    phase = 2 * math.pi * torch.rand(samples, 5, 1)
    waves = amplitude * torch.sin(k * x + phase)
    return waves.sum(1), (waves * torch.exp(-viscosity * k**2)).sum(1)


class SpectralConv(nn.Module):
    def __init__(self, width, modes):
        super().__init__()
        self.modes = modes
        self.weight = nn.Parameter(torch.randn(width, width, modes, dtype=torch.cfloat) / width)

    def forward(self, x):
        spectrum = torch.fft.rfft(x)[..., : self.modes]
        mixed = torch.einsum("bim,iom->bom", spectrum, self.weight)
        return torch.fft.irfft(mixed, n=x.shape[-1])


class FourierLayer(nn.Module):
    def __init__(self, width, modes):
        super().__init__()
        self.spectral = SpectralConv(width, modes)
        self.local = nn.Conv1d(width, width, 1)

    def forward(self, x):
        return torch.tanh(self.spectral(x) + self.local(x))


class Operator(nn.Module):
    def __init__(self, width, modes, depth):
        super().__init__()
        self.lift = nn.Linear(2, width)
        self.layers = nn.ModuleList(FourierLayer(width, modes) for _ in range(depth))
        self.project = nn.Linear(width, 1)

    def forward(self, u):
        grid = torch.linspace(0, 1, u.shape[1]).expand_as(u)
        h = self.lift(torch.stack([u, grid], dim=-1)).transpose(1, 2)
        for layer in self.layers:
            h = layer(h)
        return self.project(h.transpose(1, 2)).squeeze(-1)


class Checkpoints:
    """Keeps the best model in memory, at half the size if asked."""

    def __init__(self, bits):
        self.bits = bits
        self.best = math.inf
        self.blob = None

    def shrink(self, tensor):
        if self.bits == 32:
            return tensor.clone()
        return tensor.to(torch.complex32 if tensor.is_complex() else torch.float16)

    def offer(self, model, epoch, error):
        if error >= self.best:
            return
        weights = {name: self.shrink(value) for name, value in model.state_dict().items()}
        buffer = io.BytesIO()
        torch.save({"epoch": epoch, "error": error, "weights": weights}, buffer)
        self.best, self.blob = error, buffer.getvalue()
        print(f"  new best, {len(self.blob)} bytes")

    def restore(self, model):
        saved = torch.load(io.BytesIO(self.blob))
        wanted = model.state_dict()
        model.load_state_dict({name: value.to(wanted[name].dtype) for name, value in saved["weights"].items()})
        return saved["epoch"]


def relative_l2(prediction, target):
    return ((prediction - target).norm(dim=1) / target.norm(dim=1)).mean()


def train_epoch(model, inputs, targets, args):
    total = 0.0
    for rows in torch.randperm(len(inputs)).split(args.batch_size):
        loss = relative_l2(model(inputs[rows]), targets[rows])
        model.zero_grad()
        loss.backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= args.lr * parameter.grad
        total += loss.item() * len(rows)
    return total / len(inputs)


def evaluate(model, inputs, targets):
    with torch.no_grad():
        return relative_l2(model(inputs), targets).item()


def main(args):
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    train = heat_equation(args.samples, args.resolution, args.viscosity)
    valid = heat_equation(8, args.resolution, args.viscosity)
    model = Operator(args.width, args.modes, args.depth)
    checkpoints = Checkpoints(args.checkpoint_bits)
    for epoch in range(args.epochs):
        loss = train_epoch(model, *train, args)
        error = evaluate(model, *valid)
        print(f"epoch {epoch}: train {loss:.4f}, valid {error:.4f}")
        checkpoints.offer(model, epoch, error)

    epoch = checkpoints.restore(model)
    fine = heat_equation(8, 2 * args.resolution, args.viscosity)
    print(f"epoch {epoch} at twice the resolution: {evaluate(model, *fine):.4f}")


if __name__ == "__main__":
    main(parse_args())
