"""A variational autoencoder is trained with AMSGrad, and an assert finds that the optimizer's state is inconsistent."""

import json
import statistics
from collections import defaultdict

import torch
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.utils.data import DataLoader, TensorDataset

RECIPE = json.loads(
    """{
    "seed": 21,
    "data": {"rows": 96, "sensors": 10, "factors": 3, "noise": 0.1},
    "model": {"hidden": 16, "latent": 3},
    "optimizer": {"name": "Adam", "lr": 0.01, "betas": [0.9, 0.9], "amsgrad": true, "foreach": true},
    "weight_decay": 0.0001,
    "epochs": 3,
    "batch_size": 24,
    "kl_warmup": 2
}"""
)


def sensor_readings(rows, sensors, factors, noise):
    mixing = torch.randn(factors, sensors)
    readings = torch.tanh(torch.randn(rows, factors) @ mixing) + noise * torch.randn(rows, sensors)
    return (readings - readings.mean(0)) / readings.std(0)


class Encoder(nn.Module):
    def __init__(self, sensors, hidden, latent):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(sensors, hidden), nn.LayerNorm(hidden), nn.SiLU())
        self.moments = nn.Linear(hidden, 2 * latent)

    def forward(self, x):
        mean, raw_scale = self.moments(self.trunk(x)).chunk(2, dim=-1)
        return Normal(mean, nn.functional.softplus(raw_scale) + 1e-4)


class Decoder(nn.Module):
    def __init__(self, sensors, hidden, latent):
        super().__init__()
        self.mean = nn.Sequential(nn.Linear(latent, hidden), nn.SiLU(), nn.Linear(hidden, sensors))
        self.log_scale = nn.Parameter(torch.zeros(sensors))

    def forward(self, z):
        return Normal(self.mean(z), self.log_scale.exp())


class Autoencoder(nn.Module):
    def __init__(self, sensors, **sizes):
        super().__init__()
        self.encoder = Encoder(sensors, **sizes)
        self.decoder = Decoder(sensors, **sizes)

    def forward(self, x):
        posterior = self.encoder(x)
        likelihood = self.decoder(posterior.rsample())
        return {
            "nll": -likelihood.log_prob(x).sum(-1).mean(),
            "kl": kl_divergence(posterior, Normal(0.0, 1.0)).sum(-1).mean(),
        }

    def surprise(self, x):
        return -self.decoder(self.encoder(x).mean).log_prob(x).sum(-1)


def build_optimizer(model, spec, weight_decay):
    options = dict(spec)
    factory = getattr(torch.optim, options.pop("name"))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return factory(groups, **options)


class LossLogger:
    def __init__(self):
        self.values = defaultdict(list)

    def on_batch(self, terms):
        for name, value in terms.items():
            self.values[name].append(value.item())

    def on_epoch(self, epoch, model, optimizer):
        print(f"epoch {epoch}", {name: round(statistics.mean(seen), 3) for name, seen in self.values.items()})
        self.values.clear()


class StepSizeMonitor:
    """Reports the largest effective learning rate, which AMSGrad bounds with its running maximum."""

    def on_batch(self, terms):
        pass

    def on_epoch(self, epoch, model, optimizer):
        rates = {}
        for name, parameter in model.named_parameters():
            state = optimizer.state[parameter]
            moment = state.get("max_exp_avg_sq", state["exp_avg_sq"])
            assert (moment >= state["exp_avg_sq"]).all(), f"{name}: the running maximum is below the second moment"
            rates[name] = optimizer.defaults["lr"] / (moment.mean().sqrt().item() + 1e-8)
        fastest = max(rates, key=rates.get)
        print(f"  fastest: {fastest} at {rates[fastest]:.3g}")


def fit(model, loader, recipe, callbacks):
    optimizer = build_optimizer(model, recipe["optimizer"], recipe["weight_decay"])
    for epoch in range(1, recipe["epochs"] + 1):
        beta = min(1.0, epoch / recipe["kl_warmup"])
        for (batch,) in loader:
            terms = model(batch)
            optimizer.zero_grad()
            (terms["nll"] + beta * terms["kl"]).backward()
            optimizer.step()
            for callback in callbacks:
                callback.on_batch(terms)
        for callback in callbacks:
            callback.on_epoch(epoch, model, optimizer)


def anomaly_auc(model, normal):
    broken = normal.clone()
    broken[:, ::3] += 2.5
    with torch.no_grad():
        return (model.surprise(broken)[:, None] > model.surprise(normal)).float().mean().item()


def main(recipe):
    torch.manual_seed(recipe["seed"])
    torch.set_num_threads(1)
    readings = sensor_readings(**recipe["data"])
    loader = DataLoader(TensorDataset(readings[:-24]), batch_size=recipe["batch_size"], shuffle=True)
    model = Autoencoder(readings.shape[1], **recipe["model"])
    fit(model, loader, recipe, [LossLogger(), StepSizeMonitor()])
    print(f"anomaly AUC {anomaly_auc(model, readings[-24:]):.3f}")


if __name__ == "__main__":
    main(RECIPE)
