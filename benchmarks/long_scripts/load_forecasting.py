"""A recurrent forecaster is trained on series with gaps, and an assert finds gradients that point the wrong way."""

import math

import torch
import torch.nn as nn

SEED = 4
METERS = 20
LOOKBACK = 12
HORIZON = 5
PERIOD = 8
MISSING = 0.25
HIDDEN = 10
BATCH = 8
EPOCHS = 3
LR = 0.1


def simulate_meters(count):
    """Periodic loads, with NaN where a meter did not report."""
    time = torch.arange(LOOKBACK + HORIZON)
    level = 2 + 3 * torch.rand(count, 1)
    phase = PERIOD * torch.rand(count, 1)
    load = level * (1 + 0.4 * torch.sin(2 * math.pi * (time + phase) / PERIOD))
    load += 0.1 * torch.randn_like(load)
    return load.masked_fill(torch.rand_like(load) < MISSING, math.nan)


def prepare(series):
    observed = ~series.isnan()
    values = series.nan_to_num(0.0)
    past, seen = values[:, :LOOKBACK], observed[:, :LOOKBACK]
    scale = past.sum(1, keepdim=True) / seen.sum(1, keepdim=True).clamp(min=1) + 1e-3
    inputs = torch.stack([past / scale, seen.float()], dim=-1)
    return inputs, values[:, LOOKBACK:] / scale, observed[:, LOOKBACK:].contiguous()


class Calendar(nn.Module):
    def __init__(self):
        super().__init__()
        angle = 2 * math.pi * torch.arange(LOOKBACK, LOOKBACK + HORIZON) / PERIOD
        self.register_buffer("table", torch.stack([angle.sin(), angle.cos()], dim=-1))

    def forward(self, batch_size):
        return self.table[:, None].repeat(1, batch_size, 1)


class Forecaster(nn.Module):
    """Time comes first inside the model, and the batch comes first outside it."""

    def __init__(self):
        super().__init__()
        self.calendar = Calendar()
        self.encoder = nn.GRU(2, HIDDEN)
        self.decoder = nn.GRU(2, HIDDEN)
        self.readout = nn.Linear(HIDDEN, 1)

    def forward(self, inputs):
        _, state = self.encoder(inputs.transpose(0, 1))
        steps, _ = self.decoder(self.calendar(len(inputs)), state)
        return 1 + self.readout(steps).squeeze(-1).t()


class ObservedHuber(nn.Module):
    def __init__(self, delta=0.5):
        super().__init__()
        self.huber = nn.HuberLoss(delta=delta)

    def forward(self, forecast, target, observed):
        return self.huber(forecast.masked_select(observed), target.masked_select(observed))


class Meter:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def update(self, value, weight):
        self.total += value * weight
        self.count += weight

    @property
    def average(self):
        return self.total / max(self.count, 1)


def pressure_by_step(forecast, target):
    """How hard the loss pulls on each step of the horizon."""
    backwards = int((forecast.grad * (forecast.detach() - target) < 0).sum())
    assert backwards == 0, f"the loss pushes {backwards} forecasts away from their targets"
    return forecast.grad.abs().sum(0)


def train_one_epoch(model, criterion, series, velocity):
    meter, pressure = Meter(), torch.zeros(HORIZON)
    for chunk in series[torch.randperm(len(series))].split(BATCH):
        inputs, target, observed = prepare(chunk)
        forecast = model(inputs)
        forecast.retain_grad()
        loss = criterion(forecast, target, observed)
        model.zero_grad()
        loss.backward()
        pressure += pressure_by_step(forecast, target)
        with torch.no_grad():
            for name, parameter in model.named_parameters():
                velocity[name] = 0.8 * velocity.get(name, 0) + parameter.grad
                parameter -= LR * velocity[name]
        meter.update(loss.item(), int(observed.sum()))
    return meter.average, pressure / pressure.sum()


def backtest(model, series):
    inputs, target, observed = prepare(series)
    with torch.no_grad():
        error = (model(inputs) - target).abs()[observed].mean()
    naive = (1 - target).abs()[observed].mean()
    return error.item(), (error / naive).item()


def main():
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    series = simulate_meters(METERS)
    print(f"{METERS} meters, {series.isnan().float().mean():.0%} of the readings missing")
    model, criterion, velocity = Forecaster(), ObservedHuber(), {}
    for epoch in range(EPOCHS):
        loss, pressure = train_one_epoch(model, criterion, series[:-4], velocity)
        print(f"epoch {epoch}: loss {loss:.4f}, share by step {[round(share, 2) for share in pressure.tolist()]}")
    print("MAE {:.3f}, {:.2f} times the naive forecast's".format(*backtest(model, series[-4:])))


if __name__ == "__main__":
    main()
