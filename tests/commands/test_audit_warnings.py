"""An audit warns of each accident at its line and step, and of nothing that is meant."""

import re

import pytest

from auditing import audit, write
from helpers import SMALL_TORCH, extended

LATEST = "torch-latest"
FORWARD_NAN = """import torch
weight = torch.ones(4, requires_grad=True)
for step in range(9):
    spread = (weight * (5.5 - step)).sqrt()  # nan at 6
    (spread * 2).sum().backward()
"""
BACKWARD_NAN = """import torch
weight = torch.ones(4, requires_grad=True)
for step in range(4):
    distance = ((weight * (2 - step)) ** 2).sum().sqrt()  # infinity at 2
    distance.backward()
"""
OVERFLOW = """import torch
for step in range(3):
    torch.full((4,), 10.0 ** (step + 3)).half()  # infinity at 0
"""
LOST_UPDATES = """import torch
weight = torch.nn.Parameter(torch.rand(500).add(1).bfloat16())
optimizer = torch.optim.SGD([weight], lr=1e-4)
(weight * torch.rand(500).bfloat16()).sum().backward()
optimizer.step()  # lost-updates at 0
"""
UNDERFLOW = """import torch
weight = torch.rand(500).half().requires_grad_()
hidden = weight * torch.full((500,), 1e-4).half()  # underflow at 0
(hidden.float().sum() * 1e-5).backward()
"""
POSITIONS = """import torch
positions = torch.arange(2048.0)
with torch.autocast("cpu", dtype=torch.bfloat16):
    positions[:, None] @ torch.rand(1, 8)  # merged-positions at 0
torch.arange(1000).bfloat16()  # merged-positions at 0
torch.arange(200).bfloat16(), torch.randn(3000).bfloat16()
"""
WIDENED = """import numpy, torch
hidden = torch.nn.Linear(3, 3)(torch.rand(2, 3))
hidden * torch.from_numpy(numpy.ones(3))  # float64 at 0
hidden.double() * torch.from_numpy(numpy.ones(3)), hidden * numpy.float64(2)
"""
MEANT = """import torch
weight = torch.nn.Parameter(torch.randn(6, 6))
optimizer, scaler = torch.optim.SGD([weight], lr=0.1), torch.amp.GradScaler("cpu", init_scale=2.0**20)
for step in range(8):
    with torch.autocast("cpu", dtype=torch.float16):
        scores = (torch.randn(6, 6) @ weight).masked_fill(torch.ones(6, 6).triu(1).bool(), -torch.inf)
        scores = scores + torch.ones(6, 6).tril().log() + torch.full((6, 6), -torch.inf).triu(1)
    scaler.scale(scores.float().softmax(-1).square().sum()).backward()
    scaler.step(optimizer), scaler.update(), optimizer.zero_grad()
    counts = torch.tensor([0.0, 2.0])
    torch.where(counts > 0, counts / counts, 0.0)
"""
REPLACED_AT_FIRST = """import torch
weight = torch.ones(2, requires_grad=True)
for step in range(3):
    ratio = weight * 0 / 0  # nan at 2
    ratio = ratio.nan_to_num() if step < 2 else ratio
    weight.sum().backward()
"""
ON_PADDLE = """import paddle
weight = paddle.create_parameter([4], "float32", default_initializer=paddle.nn.initializer.Constant(1))
for step in range(4):
    paddle.log(weight * (1.5 - step)).sum().backward()  # nan at 2
"""


@pytest.mark.parametrize(
    ("env", "source"),
    [
        pytest.param(SMALL_TORCH, FORWARD_NAN, id="a NaN"),
        pytest.param(SMALL_TORCH, BACKWARD_NAN, id="in backward"),
        pytest.param(SMALL_TORCH, OVERFLOW, id="an overflow"),
        pytest.param(SMALL_TORCH, LOST_UPDATES, id="lost updates"),
        pytest.param(SMALL_TORCH, WIDENED, id="float64"),
        pytest.param(SMALL_TORCH, REPLACED_AT_FIRST, id="a NaN that was replaced at first"),
        extended(LATEST, UNDERFLOW, id="an underflow"),
        extended(LATEST, POSITIONS, id="merged positions"),
        extended(LATEST, MEANT, id="masks, a scaler and a replaced NaN"),
        extended("paddle-latest", ON_PADDLE, id="on Paddle"),
    ],
)
def test_each_accident_is_told_once_at_its_line_and_step(tmp_path, env, source):
    done = audit(write(tmp_path, source), env=env)
    lines = enumerate(source.splitlines(), 1)
    wanted = [(n, found[1], int(found[2])) for n, line in lines if (found := re.search(r"# (\S+) at (\d+)", line))]
    told = [(each["line"], each["kind"], each["step"]) for each in done.document["warnings"]]
    assert (done.status, told) == (0, wanted), done.out + done.err
