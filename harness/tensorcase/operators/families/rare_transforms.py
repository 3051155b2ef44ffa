"""The rarer Fourier transforms: those of Hermitian signals over several axes, and the inverse short-time one."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
import scipy

from tensorcase.model.dtypes import COMPLEX
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications


def _lengths(pick: Pick, dim: Sequence[int] | None) -> Any:
    """Return a length for each axis that is transformed. -1 keeps an axis as it is."""
    lengths = pick(None, [3, 4], [6, 7], [2, 1], [-1, 5])
    return lengths[-len(dim) :] if lengths and dim else lengths


@specify.function(name="{function}", call="fft.{function}", each={"function": ("hfftn", "ihfftn")})
def hermitian_transform(
    x: Annotated[Array, lambda S2: real(*S2)],
    s: Annotated[list[int] | None, _lengths] = None,
    dim: Annotated[list[int] | None, one_of([-2, -1], [-1, 0], [0], [1])] = None,
    norm: Literal["backward", "ortho", "forward"] = "backward",
    *,
    function: str = "",
) -> Array:
    if not x.size or (function == "hfftn" and not s and x.shape[dim[-1] if dim else -1] == 1):
        raise ValueError("there is no signal, or its transform would be empty")
    return np.asarray(getattr(scipy.fft, function)(x, s, dim, norm))


def _frames(pick: Pick, b: int, n: int, n_fft: int, onesided: bool) -> Declared:
    """Return a spectrogram, or a batch of them."""
    batch = [b] if pick("batched", "unbatched") == "batched" else []
    return real(*batch, n_fft // 2 + 1 if onesided else n_fft, n + 2)


def _window(n_fft: int, win_length: int | None) -> Declared:
    """Return a window of eighths. It is real in any call, and float32 holds the sums of its squares exactly."""
    return tensor("np.ceil(8 * U) / 8", win_length or n_fft, dtypes=["float32"])


def overlap_added(frames: Array, hop: int) -> Array:
    """Return the sum of frames, which are columns, each `hop` samples after the one before."""
    width, count = frames.shape[-2:]
    total = np.zeros((*frames.shape[:-2], width + hop * (count - 1)), frames.dtype)
    for sample in range(width):
        total[..., sample + hop * np.arange(count)] += frames[..., sample, :]
    return total


@specify.function(dtypes=COMPLEX)
def istft(
    x: Annotated[Array, _frames],
    n_fft: Annotated[int, one_of(4, 8, 7, 16)],
    hop_length: Annotated[int | None, one_of(2, 1, 3)] = None,
    # Without centring, a short window would leave the first sample out of every frame.
    win_length: Annotated[int | None, lambda pick, n_fft, center: pick(None, n_fft, n_fft - center)] = None,
    window: Annotated[Array, _window] | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: Annotated[bool, lambda pick, return_complex: not return_complex and pick(True, False)] = True,
    length: Annotated[int | None, one_of(3, 1, 40)] = None,
    return_complex: bool = False,
) -> Array:
    """Griffin and Lim's least-squares estimate. Past the last frame it is 0."""
    if not (onesided or return_complex):
        raise ValueError("a real signal has only a symmetric spectrum")
    width, hop = win_length or n_fft, hop_length or n_fft // 4
    weights = np.zeros((n_fft, 1))
    weights[(n_fft - width) // 2 :][:width, 0] = 1 if window is None else window
    frames = np.fft.irfft(x, n_fft, -2) if onesided else np.fft.ifft(x, n_fft, -2)
    signal = overlap_added(frames * weights * (n_fft**0.5 if normalized else 1), hop)
    envelope = overlap_added(np.tile(weights**2, x.shape[-1]), hop)
    start = n_fft // 2 if center else 0
    kept = slice(start, start + length if length else len(envelope) - start)
    if not envelope[kept].all():
        raise ValueError("no window covers one of the samples")
    signal = signal[..., kept] / envelope[kept]
    missing = length - signal.shape[-1] if length else 0
    return np.concatenate([signal, np.zeros((*signal.shape[:-1], missing))], -1)
