"""Fourier transforms, and the framing of a signal that a short-time transform needs."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.choices import MOST_ELEMENTS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Shape = Sequence[int]
Norm = Literal["backward", "ortho", "forward"]
End = Literal[-1, 0]  # the axis of a signal that is framed

KINDS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
LENGTHS = ([4, 7], [5, 2], [1, 1], [-1, 5], [6], [3], [2, 3, 4])  # -1 keeps an axis's size
PAD_MODES = {"reflect": "reflect", "constant": "constant", "replicate": "edge", "circular": "wrap"}  # NumPy's names


def some_axes(pick: Pick, S2: Shape) -> list[int] | None:
    """Return the axes to transform, in any order, or None for all."""
    three = [[1, -1, 0]] if len(S2) > 2 else []
    chosen: list[int] | None = pick(None, [-1], [0], [0, -1], [-1, 0], [-2, -1], *three)
    return chosen


def some_lengths(pick: Pick, S2: Shape, dim: Shape | None) -> list[int] | None:
    """Return a length for each transformed axis. Without `dim`, those are the last so many."""
    counts = range(len(S2) + 1) if dim is None else [len(dim)]
    chosen: list[int] | None = pick(None, *(each for each in LENGTHS if len(each) in counts))
    return chosen


def shifted_axes(pick: Pick, S1: Shape) -> int | list[int] | None:
    """Return one axis to shift, several, or None for all."""
    several = [[0, 1], [-1, 0]] if len(S1) > 1 else []
    chosen: int | list[int] | None = pick(None, -1, 0, [-1], *several)
    return chosen


def signal(pick: Pick, b: int, n: int, n_fft: int) -> Declared:
    """Return signals that are longer than one frame."""
    length = min(n, MOST_ELEMENTS) + n_fft + 2
    return real(b, length) if pick("batched", "unbatched") == "batched" else real(length)


def at_one_end(batch: Shape, sizes: Shape, dim: int) -> Declared:
    """Return an operand that has these sizes last, or for a `dim` of 0 has them first and in reverse."""
    return real(*batch, *sizes) if dim == -1 else real(*reversed(sizes), *batch)


AtLeastTwoAxes = Annotated[Array, lambda S2: real(*S2)]
Lengths = Annotated[Shape | None, some_lengths]
Hop = Annotated[int, one_of(1, 2, 3)]


def signal_lengths(x: Array, lengths: Shape | None, axes: Shape, kind: str) -> list[int]:
    """Return the whole signal's length along each axis. Of the last, `irfft` and `hfft` are given only a half."""
    if lengths is not None:
        return [x.shape[axes[place]] if each == -1 else each for place, each in enumerate(lengths)]
    sizes = [x.shape[axis] for axis in axes]
    return [*sizes[:-1], 2 * (sizes[-1] - 1)] if kind in ("irfft", "hfft") else sizes


def transformed(x: Array, lengths: Shape | None, axes: Shape, norm: str, kind: str) -> Array:
    """Return a transform of any kind over these axes. The Hermitian ones are the real ones, conjugated."""
    sizes = signal_lengths(x, lengths, axes, kind)
    if min(sizes) < 1 or (kind in ("rfft", "ihfft") and np.iscomplexobj(x)):
        raise ValueError("the signal is empty, or it is complex and should be real")
    x = x.astype("complex128" if np.iscomplexobj(x) else "float64")
    if not x.size:  # NumPy pads no empty axis
        x = np.zeros([size or int(axis in np.mod(axes, x.ndim)) for axis, size in enumerate(x.shape)])
    count = float(np.prod(sizes))
    if kind == "hfft":
        usual: Array = np.fft.irfftn(x.conj(), sizes, axes) * count
    elif kind == "ihfft":
        usual = np.fft.rfftn(x, sizes, axes).conj() / count
    else:
        usual = getattr(np.fft, kind + "n")(x, sizes, axes)
    scale = count ** {"backward": 0, "ortho": 0.5, "forward": 1}[norm]
    return np.asarray(usual * scale if kind.startswith("i") else usual / scale)


def frame_places(length: int, count: int, hop: int) -> Array:
    """Return where in a signal each element of each frame is, with a column for each frame."""
    return np.arange(length)[:, None] + hop * np.arange(count)


@specify.function(name="{kind}", call="fft.{kind}", each={"kind": KINDS})
def over_one_axis(
    x: Annotated[Array, lambda S1: real(*S1)],
    length: Annotated[int | None, one_of(4, 7, 1, 2, 16)] = None,
    dim: Annotated[int, lambda axis, S1: axis(S1)] = -1,
    norm: Norm = "backward",
    *,
    kind: str = "fft",
) -> Array:
    return transformed(x, None if length is None else [length], [dim], norm, kind)


@specify.function(name="{kind}2", call="fft.{kind}2", each={"kind": KINDS})
def over_two_axes(
    x: AtLeastTwoAxes,
    lengths: Lengths = None,
    dim: Annotated[Shape, one_of([-1, -2], [0, 1], [-1, 0])] = (-2, -1),
    norm: Norm = "backward",
    *,
    kind: str = "fft",
) -> Array:
    return transformed(x, lengths, dim, norm, kind)


@specify.function(name="{kind}n", call="fft.{kind}n", each={"kind": KINDS[:4]})
def over_any_axes(
    x: AtLeastTwoAxes,
    lengths: Lengths = None,
    dim: Annotated[Shape | None, some_axes] = None,
    norm: Norm = "backward",
    *,
    kind: str = "fft",
) -> Array:
    last = list(range(-len(lengths or x.shape), 0))
    return transformed(x, lengths, dim or last, norm, kind)


@specify.function("exact non-finite", name="{kind}shift", call="fft.{kind}shift", each={"kind": KINDS[:2]})
def shift(
    x: Annotated[Array, lambda S1: real(*S1)],
    dim: Annotated[int | Shape | None, shifted_axes] = None,
    *,
    kind: str = "fft",
) -> Array:
    return np.fft.fftshift(x, dim) if kind == "fft" else np.fft.ifftshift(x, dim)


@specify.function()
def stft(
    x: Annotated[Array, signal],
    n_fft: Annotated[int, one_of(4, 8, 7)],
    hop_length: Annotated[int | None, one_of(2, 3, 9)] = None,
    win_length: Annotated[int | None, one_of(3, 2, 4)] = None,
    window: Annotated[Array, lambda n_fft, win_length: unit(win_length or n_fft)] | None = None,
    center: bool = True,
    pad_mode: Literal["reflect", "constant", "replicate", "circular"] = "reflect",
    normalized: bool = False,
    onesided: Annotated[bool | None, one_of(False, True)] = None,
    return_complex: bool = True,
) -> Array:
    window = np.ones(win_length or n_fft) if window is None else window
    spare = n_fft - len(window)
    window = np.pad(window, (spare // 2, spare - spare // 2), "constant")
    if center:
        mode: Any = PAD_MODES[pad_mode]
        x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)], mode)
    frames = frame(x, n_fft, hop_length or n_fft // 4) * window[:, None]
    spectra = transformed(frames, None, [-2], "ortho" if normalized else "backward", "fft")
    if onesided or (onesided is None and not np.iscomplexobj(frames)):
        spectra = spectra[..., : n_fft // 2 + 1, :]
    return spectra if return_complex else np.stack([spectra.real, spectra.imag], -1)


@specify.function("exact non-finite", call="signal.frame")
def frame(
    x: Annotated[Array, lambda B, n, frame_length, dim: at_one_end(B, [n + frame_length], dim)],
    frame_length: Annotated[int, one_of(2, 1, 5)],
    hop: Hop,
    dim: End = -1,
) -> Array:
    places = frame_places(frame_length, 1 + (x.shape[dim] - frame_length) // hop, hop)
    return x[..., places] if dim == -1 else x[places.T]


@specify.function("non-finite", call="signal.overlap_add")
def overlap_add(
    x: Annotated[Array, lambda B, m, n, hop, dim: at_one_end(B, [max(m + 1, hop), n], dim)], hop: Hop, dim: End = -1
) -> Array:
    frames = np.moveaxis(x, [-1, -2], [0, 1]) if dim == -1 else x
    count, length = frames.shape[:2]
    if not count:
        raise ValueError("there is no frame")
    total = np.zeros(((count - 1) * hop + length, *frames.shape[2:]), x.dtype)
    np.add.at(total, frame_places(length, count, hop).T, frames)
    return np.moveaxis(total, 0, dim)
