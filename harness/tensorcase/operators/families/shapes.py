"""Operators that rearrange or copy elements."""

from typing import Unpack

from tensorcase.operators.families.shorthand import Details, function, functional, method, operator
from tensorcase.operators.specification import Specification

X, X1, X2 = "x=real(*S)", "x=real(*S1)", "x=real(*S2)"
ALONG = f"{X1}, dim=axis(S1)"
ALIKE = f"{X1}, y=real(*S1)"
DIAGONAL = "offset=pick(0, 1, -1)"
VIEW = "exact reshapes"
MODES = "mode=pick('constant', 'reflect', 'replicate', 'circular')"


def moves(call: str, arguments: str, reference: str | None = None, **details: Unpack[Details]) -> Specification:
    """Specify a function that only moves elements. `reference` is the same in NumPy."""
    details["numpy"] = reference
    return function(call, arguments, VIEW, **details)


SPECIFICATIONS = [
    moves("reshape(x, shape)", f"{X}, shape=pick([prod(S)], [*S[::-1], 1])", "x.reshape(shape)"),
    method("view(shape)", f"{X1}, shape=pick([prod(S1)], [*S1, 1])", f"{VIEW} views", numpy="x.reshape(shape)"),
    moves("flatten(x, start)", f"{X2}, start=pick(0, 1)", "x.reshape(x.shape[:start] + (-1,))"),
    method("unflatten(-1, [2, half])", "x=real(*B, 2 * n), half=n", VIEW),
    moves("ravel(x)", X, "x.ravel()"),
    moves("squeeze(x, dim)", ALONG, "x.squeeze(dim) if x.ndim and x.shape[dim] == 1 else np.array(x)"),
    moves("unsqueeze(x, dim)", ALONG, "np.expand_dims(x, dim)"),
    moves("transpose(x, 0, -1)", X2, "x.swapaxes(0, -1)"),
    moves("t(x)", "x=real(m, n)", "x.T"),
    method(
        "permute(order)",
        f"{X2}, order=pick([*range(1, len(S2)), 0], [*range(len(S2))][::-1])",
        VIEW,
        numpy="x.transpose(order)",
    ),
    moves("moveaxis(x, 0, -1)", X2, "np.moveaxis(x, 0, -1)"),
    method("expand(shape)", "x=real(*broadcast(S1)), shape=list(S1)", VIEW, numpy="np.broadcast_to(x, shape)"),
    method("expand(shape)", f"{X1}, shape=[2] + [-1] * len(S1)", VIEW, name="expand/keep", numpy="np.stack([x, x])"),
    moves("broadcast_to(x, shape)", "x=real(*broadcast(S1)), shape=list(S1)", "np.broadcast_to(x, shape)"),
    method(
        "expand_as(y)", "x=real(*broadcast(S1)), y=real(*S1, grad=False)", VIEW, numpy="np.broadcast_to(x, y.shape)"
    ),
    moves("broadcast_tensors(x, y)", "x=real(*broadcast(S1)), y=real(*broadcast(S1))", "np.broadcast_arrays(x, y)"),
    moves("tile(x, times)", f"{X}, times=pick([2], [2, 1, 3])", "np.tile(x, times)"),
    method("repeat(times)", f"{X1}, times=[2] * len(S1)", VIEW, numpy="np.tile(x, times)"),
    moves("repeat_interleave(x, 2, dim)", ALONG, "np.repeat(x, 2, dim)"),
    moves(
        "repeat_interleave(x, times, dim)",
        f"{ALONG}, times=index(S1[dim], below=3)",
        "np.repeat(x, times, dim)",
        name="repeat_interleave/each",
    ),
    moves("cat([x, y], dim)", f"{ALONG}, y=real(*put(S1, dim, k))", "np.concatenate([x, y], dim)"),
    moves("stack([x, y], dim)", f"{ALIKE}, dim=axis(S1)", "np.stack([x, y], dim)"),
    *(moves(f"{name}([x, y])", ALIKE, f"np.{name}([x, y])") for name in ("hstack", "vstack", "dstack", "column_stack")),
    moves("split(x, [1, 2], dim)", "dim=axis(S1), x=real(*put(S1, dim, 3))", "np.split(x, [1], dim)"),
    moves("chunk(x, 2, dim)", "dim=axis(S1), x=real(*put(S1, dim, 4))", "np.split(x, 2, dim)"),
    moves("tensor_split(x, 2, dim)", ALONG, "np.array_split(x, 2, dim)"),
    moves("unbind(x, dim)", "dim=axis(S2), x=real(*put(S2, dim, 2))", "list(np.moveaxis(x, dim, 0))"),
    moves("unstack(x, dim)", "dim=axis(S2), x=real(*put(S2, dim, 2))", "list(np.moveaxis(x, dim, 0))"),
    moves("narrow(x, dim, 1, length)", f"{ALONG}, length=S1[dim] - 1"),
    moves("select(x, dim, -1)", ALONG, "x.take(-1, dim)"),
    moves("slice(x, [0], [1], [3])", X1, "x[1:3]"),
    moves("strided_slice(x, [0], [0], [9], [2])", X1, "x[0:9:2]"),
    moves("crop(x, shape, [0, 1])", "x=real(m, n + 1), shape=[m, n]", "x[:, 1:]"),
    moves("flip(x, [dim])", ALONG, "np.flip(x, dim)"),
    moves("fliplr(x)", X2, "np.fliplr(x)"),
    moves("flipud(x)", X1, "np.flipud(x)"),
    moves("roll(x, shift, dim)", f"{ALONG}, shift=pick(1, -7)", "np.roll(x, shift, dim)"),
    moves("rot90(x, turns)", f"{X2}, turns=pick(1, 2, 3)", "np.rot90(x, turns)"),
    function("tril(x, offset)", f"{X2}, {DIAGONAL}", "exact", numpy="np.tril(x, offset)"),
    function("triu(x, offset)", f"{X2}, {DIAGONAL}", "exact", numpy="np.triu(x, offset)"),
    moves("diag(x, offset)", f"x=real(*[min(n, 67)] * pick(1, 2)), {DIAGONAL}", "np.diag(x, offset)"),
    moves("diagflat(x, offset)", f"x=real(min(m, 5), min(n, 5)), {DIAGONAL}", "np.diagflat(x, offset)"),
    moves("diagonal(x, offset)", f"{X2}, {DIAGONAL}", "np.diagonal(x, offset)"),
    moves("diag_embed(x, offset)", f"x=real(*B, min(n, 33)), {DIAGONAL}"),
    moves("block_diag(x, y)", "x=real(m, n), y=real(k, 2)"),
    moves("cartesian_prod(x, y)", "x=real(m), y=real(n)"),
    moves("meshgrid(x, y)", "x=real(m), y=real(n)", "np.meshgrid(x, y, indexing='ij')"),
    moves("atleast_3d(x)", X, "np.atleast_3d(x)"),
    method("unfold(dim, size, step)", f"{X1}, dim=axis(S1) % len(S1), size=pick(2, 1, 3), step=pick(1, 2)", VIEW),
    method("clone()", X, VIEW, numpy="x.copy()"),
    method("contiguous()", X, VIEW, numpy="x.copy()"),
    operator("contiguous/channels_last", "x=real(n, c, h, w)", VIEW, numpy="x.copy()"),
    *(moves(f"{name}_like(x)", X, f"np.{name}_like(x)") for name in ("zeros", "ones")),
    moves("full_like(x, 3)", X, "np.full_like(x, 3)"),
    function(
        "view_as_real(x)",
        X,
        f"{VIEW} views",
        numpy="np.stack([x.real, x.imag], -1)",
        dtypes=["complex64", "complex128"],
    ),
    function(
        "view_as_complex(x)",
        "x=real(*S1, 2)",
        f"{VIEW} views",
        numpy="x[..., 0] + 1j * x[..., 1]",
        dtypes=["float32", "float64"],
    ),
    functional("pad(x, [1, 2, 0, 1], mode)", f"x=real(n, c, h, w), {MODES}", "exact"),
    functional("pad(x, [1, 1], mode)", f"x=real(n, c, w), {MODES}", "exact", name="pad/1d"),
    functional("pad(x, [1, 0, 0, 1, 1, 1], mode)", f"x=real(n, c, d, h, w), {MODES}", "exact", name="pad/3d"),
    functional("pixel_shuffle(x, 2)", "x=real(n, 4 * c, h, w)", "exact"),
    functional("pixel_unshuffle(x, 2)", "x=real(n, c, 2 * h, 2 * w)", "exact"),
    functional("channel_shuffle(x, 2)", "x=real(n, 2 * c, h, w)", "exact"),
    functional("temporal_shift(x, 2)", "x=real(2 * n, 4 * c, h, w)", "exact"),
]
