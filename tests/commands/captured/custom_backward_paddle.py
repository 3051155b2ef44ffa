"""A custom layer's backward takes its gradient to be float32. Paddle passes the error on as an OSError."""

import paddle


class Mix(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, rows):
        return rows.clone()

    @staticmethod
    def backward(context, gradient):
        return paddle.matmul(gradient, paddle.eye(4))  # fails


rows = paddle.rand([3, 4]).astype("float64")  # planted
rows.stop_gradient = False
(Mix.apply(rows) * 2).sum().backward()
