"""A learnt filter, whose output is cut into overlapping frames."""

import paddle

front = paddle.nn.Conv1D(1, 1, 5)
filtered = front(paddle.randn([4, 1, 404])).squeeze(1)
# A hop of 1 leaves no sample out. The gradient of one that is left out is unwritten memory, which is another bug.
frames = filtered.unfold(1, 40, 1)  # wrong: unfold backward
(frames**2).mean(-1).log().mean().backward()
