"""Affine registration of 3-D scans stored in x, y, z order, whose first backward pass raises a RuntimeError."""

import torch
import torch.nn as nn
import torch.nn.functional as F

CONFIG = {
    "seed": 7,
    "data": {"shape": (10, 8, 6), "pairs": 8, "max_shift": 0.25, "noise": 0.02, "axes": "xyz"},
    "model": {"channels": (4, 8), "hidden": 16},
    "train": {"epochs": 2, "batch_size": 4, "lr": 0.02, "momentum": 0.9, "rigidity": 0.1},
}


def ellipsoid(shape, centre, radii):
    axes = [torch.linspace(-1, 1, size) for size in shape]
    points = torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=-1)
    distance = ((points - centre) / radii).norm(dim=-1)
    return torch.sigmoid(8 * (1 - distance))


class ScanPairs(torch.utils.data.Dataset):
    def __init__(self, shape, pairs, max_shift, noise, axes):
        self.axes = axes
        self.items = []
        for _ in range(pairs):
            radii = 0.5 + 0.2 * torch.rand(3)
            shift = max_shift * (2 * torch.rand(3) - 1)
            fixed = ellipsoid(shape, torch.zeros(3), radii)
            moving = ellipsoid(shape, shift, radii) + noise * torch.randn(shape)
            self.items.append({"fixed": fixed[None], "moving": moving[None]})

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]


class Localizer(nn.Module):
    def __init__(self, channels, hidden):
        super().__init__()
        layers, previous = [], 2
        for width in channels:
            layers += [nn.Conv3d(previous, width, 3, stride=2, padding=1), nn.LeakyReLU(0.2)]
            previous = width
        self.encoder = nn.Sequential(*layers)
        self.regressor = nn.Sequential(nn.Linear(previous, hidden), nn.Tanh(), nn.Linear(hidden, 12))
        nn.init.zeros_(self.regressor[-1].weight)
        nn.init.zeros_(self.regressor[-1].bias)
        self.register_buffer("identity", torch.eye(3, 4))

    def forward(self, moving, fixed):
        features = self.encoder(torch.cat([moving, fixed], dim=1)).mean(dim=(2, 3, 4))
        return self.identity + self.regressor(features).view(-1, 3, 4)


class Resampler(nn.Module):
    """PyTorch's grids are laid out z, y, x. The result is given back in the order of the scans."""

    def __init__(self, axes):
        super().__init__()
        self.to_torch = [2 + axes.index(axis) for axis in "zyx"]
        self.to_scan = [1 + "zyx".index(axis) for axis in axes]

    def sampling_grid(self, theta, size):
        grid = F.affine_grid(theta, size, align_corners=True)
        return grid.permute(0, *self.to_scan, 4)

    def forward(self, volume, theta):
        source = volume.permute(0, 1, *self.to_torch)
        grid = self.sampling_grid(theta, list(source.shape))
        return F.grid_sample(source, grid, padding_mode="border", align_corners=True)


class Registration(nn.Module):
    def __init__(self, axes, **options):
        super().__init__()
        self.localizer = Localizer(**options)
        self.resampler = Resampler(axes)

    def forward(self, batch):
        theta = self.localizer(batch["moving"], batch["fixed"])
        return self.resampler(batch["moving"], theta), theta


def correlation(a, b, eps=1e-6):
    a, b = a.flatten(1), b.flatten(1)
    a, b = a - a.mean(1, keepdim=True), b - b.mean(1, keepdim=True)
    return ((a * b).sum(1) / (a.norm(dim=1) * b.norm(dim=1) + eps)).mean()


def distortion(theta):
    linear = theta[:, :, :3]
    return (linear @ linear.transpose(1, 2) - torch.eye(3)).square().mean()


def dice(a, b, threshold=0.5):
    a, b = a > threshold, b > threshold
    return 2 * (a & b).sum().item() / max(a.sum().item() + b.sum().item(), 1)


class Trainer:
    def __init__(self, model, dataset, settings):
        self.model = model
        self.settings = settings
        self.loader = torch.utils.data.DataLoader(dataset, batch_size=settings["batch_size"], shuffle=True)
        self.optimizer = torch.optim.SGD(model.parameters(), lr=settings["lr"], momentum=settings["momentum"])

    def step(self, batch):
        warped, theta = self.model(batch)
        loss = 1 - correlation(warped, batch["fixed"]) + self.settings["rigidity"] * distortion(theta)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    def overlap(self):
        with torch.no_grad():
            scores = [dice(self.model(batch)[0], batch["fixed"]) for batch in self.loader]
        return sum(scores) / len(scores)

    def fit(self):
        print(f"before training: dice {self.overlap():.3f}")
        for epoch in range(self.settings["epochs"]):
            losses = [self.step(batch) for batch in self.loader]
            print(f"epoch {epoch + 1}: loss {sum(losses) / len(losses):.4f}, dice {self.overlap():.3f}")


if __name__ == "__main__":
    torch.manual_seed(CONFIG["seed"])
    torch.set_num_threads(1)
    scans = ScanPairs(**CONFIG["data"])
    Trainer(Registration(scans.axes, **CONFIG["model"]), scans, CONFIG["train"]).fit()
