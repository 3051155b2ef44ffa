"""Inference on a graph, whose edges are the rows of a table."""

import paddle

nodes, edges = paddle.randn([20, 8]), paddle.randint(20, shape=[50, 2])
with paddle.no_grad():
    messages = paddle.index_select(nodes, edges[:, 0])  # wrong: index_select forward
print(messages.sum())
