"""exp of the complex number inf+0j has a NaN imaginary part instead of zero."""

import numpy as np
import paddle

got = paddle.exp(paddle.to_tensor(np.array([complex(np.inf, 0)], "complex64"))).numpy()
assert got.real[0] == np.inf and got.imag[0] == 0, got
