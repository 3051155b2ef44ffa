"""A head that predicts a diagonal covariance."""

import paddle

head = paddle.nn.Linear(6, 8)
mean, spread = head(paddle.randn([5, 6])).split(2, axis=1)
covariance = paddle.diag_embed(spread.exp())  # wrong: diag_embed backward
((mean**2).sum() + paddle.linalg.slogdet(covariance)[1].sum()).backward()
