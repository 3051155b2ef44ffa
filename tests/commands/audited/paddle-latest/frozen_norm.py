"""Fine-tuning with the layer norms frozen."""

import paddle
from paddle import nn

net = nn.Sequential(nn.Linear(10, 24), nn.LayerNorm(24), nn.ReLU(), nn.Linear(24, 3))
net[1].weight.set_value(paddle.rand([24]) + 0.5)  # as from a checkpoint
for parameter in net[1].parameters():
    parameter.stop_gradient = True
optimizer = paddle.optimizer.Adam(parameters=net.parameters())
for _ in range(3):
    logits = net(paddle.randn([16, 10]))  # wrong: layer_norm backward
    nn.functional.cross_entropy(logits, paddle.randint(3, shape=[16])).backward()
    optimizer.step()
    optimizer.clear_grad()
