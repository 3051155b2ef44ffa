"""as_real scrambles the non-contiguous result of stft."""

import numpy as np
import paddle

signal = paddle.to_tensor(np.random.RandomState(0).randn(1, 200).astype("float32"))
z = paddle.signal.stft(signal, 16, hop_length=5, center=False)
want = np.stack([z.numpy().real, z.numpy().imag], -1)
got = paddle.as_real(z).numpy()
assert np.allclose(got, want), np.abs(got - want).max()
