"""A learnt filter, whose output is cut into overlapping frames."""

import paddle

front = paddle.nn.Conv1D(1, 1, 5)
filtered = front(paddle.randn([4, 1, 404])).squeeze(1)
frames = filtered.unfold(1, 40, 20)  # wrong: unfold backward
(frames**2).mean(-1).log().mean().backward()
