"""The mean length of the sentences in a batch."""

import paddle

lengths = paddle.randint(5, 40, [6, 32])
print(lengths.mean(axis=1))  # wrong: mean forward
