"""Resampling: resizing, sampling at a grid's positions, and pooling over boxes.

A position is counted in samples, from the centre of the first. The nearest sample jumps as a position passes a tie, so
no call is drawn in which a rounding decides that.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Impossible, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Sizes = int | list[int] | None
Factors = float | list[float] | None
Taps = tuple[Array, Array]  # for each position, along a last axis: the indices that it reads, and their weights

LARGEST_RESULT = 250_000
NEAR = 1e-6  # a share of a position that a few roundings in float32 cannot cross
FLOATS = ["float32", "float64", "float16", "bfloat16"]
LINEAR = ("linear", "bilinear", "trilinear")
INTERPOLATING = (*LINEAR, "bicubic")
MODES = {
    1: ("linear", "nearest", "nearest-exact", "area"),
    2: ("bilinear", "nearest", "nearest-exact", "area", "inter-area"),
    3: ("trilinear", "nearest", "nearest-exact", "area"),
}


def per_axis(value: Any, rank: int) -> list[Any]:
    """Return an option's value for each axis."""
    return value if isinstance(value, list) else [value] * rank


def cubic(distance: Array, slope: float) -> Array:
    """Return Keys' cubic kernel, which has this slope at a distance of 1."""
    t = np.abs(distance)
    inner = (t - 1) * ((slope + 2) * t**2 - t - 1)
    outer = slope * (t - 1) * (t - 2) ** 2
    return np.where(t < 1, inner, np.where(t < 2, outer, 0))


def taps_around(places: Array, mode: str) -> Taps:
    """Return the taps that interpolate at some positions. An index may be past either end."""
    places = places[..., None]
    if mode == "nearest":
        return np.rint(places).astype(int), np.ones(places.shape)
    if mode == "bicubic":
        indices = np.floor(places).astype(int) + np.arange(-1, 3)
        return indices, cubic(places - indices, -0.75)
    indices = np.floor(places).astype(int) + np.arange(2)
    return indices, 1 - np.abs(places - indices)


def resized_axes(
    lengths: Sequence[int], size: Sizes, scale_factor: Factors, recompute: bool
) -> list[tuple[int, int, float]]:
    """Return each axis's old length, its new length, and the distance between its new samples."""
    if scale_factor is None:
        return [(lengths[axis], new, lengths[axis] / new) for axis, new in enumerate(per_axis(size, len(lengths)))]
    axes = []
    for axis, factor in enumerate(per_axis(scale_factor, len(lengths))):
        old = lengths[axis]
        new = math.floor(old * factor)
        axes.append((old, new, old / max(new, 1) if recompute else 1 / factor))
    return axes


def cell_places(new: int, step: float, mode: str) -> Array:
    """Return where a nearest mode looks, counted from the first sample's edge. It takes the sample that is there."""
    return (np.arange(new) + (0.5 if mode == "nearest-exact" else 0)) * step


def area_taps(old: int, new: int) -> Taps:
    """Return the taps that average, with equal weights, all the samples that each new one touches."""
    cells = np.arange(new)[:, None]
    starts, ends = cells * old // new, -(-(cells + 1) * old // new)
    indices = starts + np.arange(np.max(ends - starts))
    return indices, (indices < ends) / (ends - starts)


def overlap_taps(new: int, step: float) -> Taps:
    """Return the taps that weigh each sample by how much of it the new one covers."""
    starts = np.arange(new)[:, None] * step
    indices = np.floor(starts).astype(int) + np.arange(math.ceil(step) + 1)
    overlaps = np.maximum(np.minimum(indices + 1, starts + step) - np.maximum(indices, starts), 0)
    if np.any((overlaps > 1e-9) & (overlaps < 2e-3)):
        raise ValueError("OpenCV, which defines this mode, may drop so small an overlap")
    return indices, overlaps / step


def resizing_taps(old: int, new: int, step: float, mode: str, align_corners: bool, align_mode: int) -> Taps:
    """Return the taps that resize one axis without antialiasing."""
    if mode == "area":
        return area_taps(old, new)
    if mode == "inter-area":
        return overlap_taps(new, step)
    if mode in ("nearest", "nearest-exact"):
        return taps_around(np.floor(cell_places(new, step, mode)), "nearest")
    if align_corners:
        return taps_around(np.linspace(0, old - 1, new), mode)
    shift = 0 if align_mode else 0.5
    return taps_around((np.arange(new) + shift) * step - shift, mode)


def antialiasing_taps(old: int, new: int, step: float, mode: str) -> Taps:
    """Return Pillow's taps: the kernel is stretched to a new sample's width, and sums to 1 inside the axis."""
    stretch = max(step, 1)
    radius = math.ceil({"bilinear": 1, "bicubic": 2, "lanczos": 3}[mode] * stretch)
    places = (np.arange(new)[:, None] + 0.5) * step - 0.5
    indices = np.floor(places).astype(int) + np.arange(-radius, radius + 2)
    distance = np.abs(indices - places) / stretch
    if mode == "bilinear":
        weights = np.maximum(1 - distance, 0)
    elif mode == "bicubic":
        weights = cubic(distance, -0.5)
    else:
        weights = np.sinc(distance) * np.sinc(distance / 3) * (distance < 3)
    weights = weights * ((indices >= 0) & (indices < old))
    return indices, weights / weights.sum(-1, keepdims=True)


def resized(
    x: Array,
    size: Sizes,
    mode: str,
    scale_factor: Factors,
    align_corners: bool,
    recompute: bool,
    align_mode: int,
    channels_last: bool,
    antialias: bool = False,
) -> Array:
    """Return `x` with its spatial axes resized one after another. Past an axis's end, its last sample repeats."""
    first = 1 if channels_last else 2
    axes = resized_axes(x.shape[first : first + x.ndim - 2], size, scale_factor, recompute)
    if any(old == 0 or new == 0 for old, new, _ in axes):
        raise ValueError("an axis has no samples")
    if antialias and align_corners:
        raise ValueError("antialiasing is defined only without align_corners")
    steps = [step for _, _, step in axes]
    if mode == "inter-area" and min(steps) < 1 < max(steps):
        raise ValueError("OpenCV, which defines this mode, takes no areas if one axis shrinks and another grows")
    for axis, (old, new, step) in sorted(enumerate(axes, first), key=lambda each: -each[1][2]):  # shrink first
        if antialias:
            indices, weights = antialiasing_taps(old, new, step, mode)
        else:
            indices, weights = resizing_taps(old, new, step, mode, align_corners, align_mode)
        samples = np.moveaxis(x, axis, -1)[..., np.clip(indices, 0, old - 1)]
        x = np.moveaxis(np.where(weights == 0, 0, samples * weights).sum(-1), -1, axis)
    return x


def _image(n: int, c: int, lengths: Sequence[int], channels_last: bool) -> Declared:
    """Return a batch of images."""
    return real(n, *lengths, c) if channels_last else real(n, c, *lengths)


def drawn_size(x: Declared, scale_factor: Factors, pick: Pick) -> Any:
    """Return the new lengths, unless a factor gives them."""
    rank = len(x.shape) - 2
    return None if scale_factor else pick([7] * rank, [2] * rank, [1] * rank, [3, 8, 4][-rank:], [16, 1, 5][:rank], 6)


def _scale_factor(x: Declared, pick: Pick) -> Any:
    """Return the factors, which float32 holds exactly, so that no rounding decides a new length."""
    return pick(None, 2.0, 0.5, 1.625, 0.6875, 3, [1.0, 0.75, 2.5][2 - len(x.shape) :])


def _rounding_decides(new: int, step: float, mode: str) -> bool:
    """Return whether a nearest mode looks at the edge between two samples, by a step that has to be rounded."""
    if (step * 16).is_integer():
        return False
    places = cell_places(new, step, mode)
    return bool(np.any(np.abs(places - np.rint(places)) < NEAR * places))


def mode_among(modes: Callable[[int], Sequence[str]]) -> Callable[..., str]:
    """Return the domain of a resizing's mode, given the modes for each rank. It rules out ties and huge results."""

    def domain(
        x: Declared, size: Sizes, scale_factor: Factors, recompute_scale_factor: bool, channels_last: bool, pick: Pick
    ) -> str:
        n, *others = x.shape
        c = others.pop(-1 if channels_last else 0)
        axes = resized_axes(others, size, scale_factor, recompute_scale_factor)
        if n * c * math.prod(new for _, new, _ in axes) > LARGEST_RESULT:
            raise Impossible
        mode: str = pick(*modes(len(axes)))
        if mode.startswith("nearest") and any(_rounding_decides(new, step, mode) for _, new, step in axes):
            raise Impossible
        return mode

    return domain


Line = Annotated[Array, lambda n, c, w, channels_last: _image(n, c, [w], channels_last)]
Plane = Annotated[Array, lambda n, c, h, w, channels_last: _image(n, c, [h, w], channels_last)]
Volume = Annotated[Array, lambda n, c, d, h, w, channels_last: _image(n, c, [d, h, w], channels_last)]
Size = Annotated[Sizes, drawn_size]
Mode = Annotated[str, mode_among(MODES.__getitem__)]
ScaleFactor = Annotated[Factors, _scale_factor]
AlignCorners = Annotated[bool, lambda mode, pick: mode in INTERPOLATING and pick(False, True)]
Recompute = Annotated[bool, lambda scale_factor, pick: scale_factor is not None and pick(False, True)]
# With 1, the first new sample is at the first old one, and not half a step from the axis's edge.
AlignMode = Annotated[int, lambda mode, pick: pick(0, 1) if mode in LINEAR else 0]


@specify.functional("truncates resamples", name="interpolate/1d")
def interpolate_1d(
    x: Line,
    size: Size,
    mode: Mode,
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    recompute_scale_factor: Recompute = False,
    align_mode: AlignMode = 0,
    channels_last: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, align_mode, channels_last)


@specify.functional("truncates resamples", name="interpolate/2d")
def interpolate_2d(
    x: Plane,
    size: Size,
    mode: Mode,
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    recompute_scale_factor: Recompute = False,
    align_mode: AlignMode = 0,
    channels_last: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, align_mode, channels_last)


@specify.functional("truncates resamples", name="interpolate/3d")
def interpolate_3d(
    x: Volume,
    size: Size,
    mode: Mode,
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    recompute_scale_factor: Recompute = False,
    align_mode: AlignMode = 0,
    channels_last: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, align_mode, channels_last)


# It is a signature of its own because bytes are rounded after each axis.
@specify.functional("truncates by-dtype resamples", name="interpolate/antialias")
def interpolate_antialias(
    x: Plane,
    size: Size,
    mode: Annotated[str, mode_among(lambda _: ["bilinear"])],
    antialias: Annotated[bool, lambda: True],
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    recompute_scale_factor: Recompute = False,
    channels_last: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, 0, channels_last, antialias)


# These kernels overshoot. Bytes saturate after each axis, in an order that nothing defines, so only floats are drawn.
@specify.functional("resamples", name="interpolate/overshooting", dtypes=FLOATS)
def interpolate_overshooting(
    x: Plane,
    size: Size,
    mode: Annotated[str, mode_among(lambda _: ["bicubic", "lanczos"])],
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    recompute_scale_factor: Recompute = False,
    antialias: Annotated[bool, lambda mode, pick: mode == "lanczos" or pick(False, True)] = False,
    channels_last: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, 0, channels_last, antialias)


def padded_taps(taps: Taps, length: int, padding_mode: str, align_corners: bool) -> Taps:
    """Return taps that read only inside an axis, and give what the padded axis would."""
    indices, weights = taps
    if padding_mode == "zeros":
        weights = weights * ((indices >= 0) & (indices < length))
    elif padding_mode == "reflection":
        # The mirrors are at the centres of the end samples, or else at their outer edges.
        period = max(2 * length - 2, 1) if align_corners else 2 * length
        indices = np.minimum(indices % period, (-indices if align_corners else -indices - 1) % period)
    return np.clip(indices, 0, length - 1), weights


def sampled(x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool) -> Array:
    """Return `x` at a grid's points. Their coordinates span each axis from -1 to 1, and name the last axis first."""
    if 0 in x.shape[2:] or not np.all(np.abs(grid) < 1e6):
        raise ValueError("an axis has no samples, or a point has no position")
    choices = []
    for axis, length in enumerate(x.shape[2:]):
        places = (grid[..., -1 - axis] * (length - 1 if align_corners else length) + length - 1) / 2
        if mode == "nearest" and np.any(np.abs(places % 1 - 0.5) < NEAR * length):
            raise ValueError("a point is halfway between two samples")
        indices, weights = padded_taps(taps_around(places, mode), length, padding_mode, align_corners)
        choices.append([(indices[..., tap], weights[..., tap, None]) for tap in range(indices.shape[-1])])
    images = np.moveaxis(x, 1, -1)
    batch = np.indices(grid.shape[:-1])[0]
    total = np.zeros((*grid.shape[:-1], x.shape[1]), x.dtype)
    for corner in itertools.product(*choices):
        weight = np.prod([each for _, each in corner], axis=0)
        place = (batch, *(each for each, _ in corner))
        total += np.where(weight == 0, 0, weight * images[place])
    return np.moveaxis(total, -1, 1)


def _grid(x: Declared, k: int, mode: str, align_corners: bool, pick: Pick) -> Declared:
    """Return points in and around an image. For the nearest mode, each is within a fifth of a step of a sample."""
    n, _, *lengths = x.shape
    shape = [n, *[2, 1][: len(lengths) - 1], k, len(lengths)]
    anywhere = pick("2.5 * U - 1.25", "10 * U - 5")  # the second is reflected more than once
    if mode != "nearest":
        return tensor(anywhere, *shape, repeats=True)
    centres = [(length - 1) / 2 for length in reversed(lengths)]
    halves = [max(length - align_corners, 1) / 2 for length in reversed(lengths)]
    return tensor(f"(np.rint(({anywhere}) * {halves} + {centres}) - {centres} + 0.4 * U - 0.2) / {halves}", *shape)


Image = Annotated[Array, lambda n, c, h, w: real(n, c, h, w)]
Grid = Annotated[Array, _grid]
SamplingMode = Literal["bilinear", "nearest", "bicubic"]
PaddingMode = Literal["zeros", "border", "reflection"]


@specify.functional("resamples", dtypes=FLOATS)
def grid_sample(
    x: Image,
    grid: Grid,
    mode: SamplingMode = "bilinear",
    padding_mode: PaddingMode = "zeros",
    align_corners: bool = False,
) -> Array:
    return sampled(x, grid, mode, padding_mode, align_corners)


@specify.functional("resamples", name="grid_sample/3d", dtypes=FLOATS)
def grid_sample_3d(
    x: Annotated[Array, lambda n, c, d, h, w: real(n, c, d, h, w)],
    grid: Grid,
    mode: SamplingMode = "bilinear",
    padding_mode: PaddingMode = "zeros",
    align_corners: bool = False,
) -> Array:
    return sampled(x, grid, mode, padding_mode, align_corners)


def transformed_grid(matrices: Array, lengths: Sequence[int], align_corners: bool) -> Array:
    """Return each affine matrix applied to the coordinates of an image's samples, which name the last axis first."""
    if min(lengths) < (2 if align_corners else 1):
        raise ValueError("an axis has too few samples to span from -1 to 1")
    axes = [(2 * np.arange(length) + 1 - length) / (length - 1 if align_corners else length) for length in lengths]
    coordinates = list(np.meshgrid(*axes, indexing="ij"))
    points = np.stack([*coordinates[::-1], np.ones(lengths)], -1)
    return np.einsum("nij,...j->n...i", matrices, points)


@specify.functional("truncates")
def affine_grid(
    x: Annotated[Array, lambda n: real(n, 2, 3)],
    size: Annotated[list[int], lambda n, h, w: [n, 1, h, w]],
    align_corners: bool = False,
) -> Array:
    return transformed_grid(x, size[2:], align_corners)


@specify.functional("truncates", name="affine_grid/3d")
def affine_grid_3d(
    x: Annotated[Array, lambda n: real(n, 3, 4)],
    size: Annotated[list[int], lambda n, d, h, w: [n, 1, d, h, w]],
    align_corners: bool = False,
) -> Array:
    return transformed_grid(x, size[2:], align_corners)


def bin_weights(start: float, extent: float, bins: int, length: int, sampling_ratio: int) -> Array:
    """Return the matrix that averages evenly spaced points in each bin of a box, along one axis.

    A point within one step of the axis is moved onto it, and one further out counts as 0.
    """
    width = extent / bins
    if sampling_ratio <= 0 and abs(width - round(width)) < NEAR * length:
        raise ValueError("a rounding decides how many points a bin has")
    count = sampling_ratio if sampling_ratio > 0 else math.ceil(width)
    places = start + (np.arange(bins * count).reshape(bins, count) + 0.5) * width / count
    beyond = np.maximum(-1 - places, places - length)
    if np.any(np.abs(beyond) < NEAR * length):
        raise ValueError("a rounding decides whether a point counts")
    indices, weights = taps_around(places, "linear")
    matrix = np.zeros((bins, length))
    rows = np.arange(bins)[:, None, None]
    np.add.at(matrix, (rows, np.clip(indices, 0, length - 1)), weights * (beyond < 0)[..., None] / count)
    return matrix


def _boxes(k: int, h: int, w: int, spatial_scale: float, pick: Pick) -> Declared:
    """Return boxes as (left, top, right, bottom), inside the image or reaching past it."""
    corners = pick("0.4 * U + [0, 0, 0.6, 0.6]", "0.9 * U + [-0.5, -0.5, 0.6, 0.6]")
    return tensor(f"({corners}) * {[w, h, w, h]} / {spatial_scale}", k, 4, grad=False)


def _boxes_num(n: int, k: int, pick: Pick) -> Any:
    """Return how many of the boxes each image has, or None if there is one image."""
    if not 0 < n < 100:  # a longer list would swamp a finding's script
        raise Impossible
    if n == 1:
        return None
    return pick([(k + image) // n for image in range(n)], [0] * (n - 1) + [k])


@specify.function("resamples", dtypes=["float32", "float64"])
def roi_align(
    x: Image,
    boxes: Annotated[Array, _boxes],
    boxes_num: Annotated[list[int] | None, _boxes_num],
    output_size: Annotated[int | list[int], one_of(2, 1, [3, 2], [1, 7])],
    spatial_scale: Annotated[float, one_of(0.25, 2.0)] = 1.0,
    sampling_ratio: Annotated[int, one_of(0, 1, 2, 3)] = -1,
    aligned: bool = True,
) -> Array:
    corners = boxes * spatial_scale - (0.5 if aligned else 0)
    extents = corners[:, 2:] - corners[:, :2]
    if 0 in x.shape[2:] or not np.all((extents > 0) & (extents < 1e5)):
        raise ValueError("the image is empty, or a box is empty or huge")
    if not aligned:
        extents = np.maximum(extents, 1)
    height, width = per_axis(output_size, 2)
    pooled = np.zeros((len(boxes), x.shape[1], height, width))
    for box, image in enumerate(np.repeat(np.arange(len(x)), boxes_num or [len(boxes)])):
        rows = bin_weights(corners[box, 1], extents[box, 1], height, x.shape[2], sampling_ratio)
        columns = bin_weights(corners[box, 0], extents[box, 0], width, x.shape[3], sampling_ratio)
        pooled[box] = rows @ x[image] @ columns.T
    return pooled
