"""gather has a wrong gradient with a 0-D index on an inner axis."""

import numpy as np
import paddle

x = paddle.to_tensor(np.ones((2, 3, 4)), stop_gradient=False)
paddle.gather(x, paddle.full([], 1, "int64"), axis=1).sum().backward()
want = np.zeros((2, 3, 4))
want[:, 1] = 1
assert np.array_equal(x.grad.numpy(), want), x.grad.numpy()
