"""A model is cast after the optimizer has made its state, which stays in float32."""

import paddle

model = paddle.nn.Linear(3, 5)
optimizer = paddle.optimizer.Adam(parameters=model.parameters())
for step in range(2):
    if step:
        model.to(dtype="float64")  # planted
    optimizer.clear_grad()
    model.weight.square().sum().backward()
    optimizer.step()  # fails
