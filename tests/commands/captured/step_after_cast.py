"""The last of many layers is cast after the optimizer has made its state, which stays in float32."""

import torch

layers = torch.nn.ModuleList(torch.nn.Linear(3, 3) for _ in range(10))
optimizer = torch.optim.Adam(layers.parameters(), foreach=True)
for step in range(3):
    if step == 2:
        layers[-1].double()  # planted
    optimizer.zero_grad()
    sum(each.square().sum() for each in layers.parameters()).backward()
    optimizer.step()  # fails
