"""cross_entropy caps the loss when the logits are far apart."""

import numpy as np
import paddle
import paddle.nn.functional as F

logits = paddle.to_tensor([[150.0, -50.0, 0.0]], dtype="float64")
got = F.cross_entropy(logits, paddle.to_tensor([1]), reduction="none").numpy()
assert np.allclose(got, 200.0), got
