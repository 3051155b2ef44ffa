"""The built-in operators that Paddle has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Bindings, Table
from . import (
    activations,
    attention,
    binary,
    conversion,
    convolution,
    creation,
    fft,
    indexing,
    linalg,
    losses,
    modules,
    namesakes,
    normalisation,
    numbers,
    optimizers,
    pooling,
    reductions,
    resampling,
    shapes,
    sparse,
    special,
    unary,
)

TABLES: dict[str, Table] = {
    "activations": activations.TABLE,
    "attention": attention.TABLE,
    "binary": binary.TABLE,
    "conversion": conversion.TABLE,
    "convolution": convolution.TABLE,
    "creation": creation.TABLE,
    "fft": fft.TABLE,
    "indexing": indexing.TABLE,
    "linalg": linalg.TABLE,
    "losses": losses.TABLE,
    "modules": modules.TABLE,
    "namesakes": namesakes.TABLE,
    "normalisation": normalisation.TABLE,
    "numbers": numbers.TABLE,
    "optimizers": optimizers.TABLE,
    "pooling": pooling.TABLE,
    "reductions": reductions.TABLE,
    "resampling": resampling.TABLE,
    "shapes": shapes.TABLE,
    "sparse": sparse.TABLE,
    "special": special.TABLE,
    "unary": unary.TABLE,
}

BINDINGS = Bindings(
    function="paddle",
    functional="F",
    keywords={"dim": "axis", "eps": "epsilon"},
    tables=TABLES,
    modules=modules.SOURCE,
    sparse_formats=("x.to_sparse_coo(x.ndim)", "x.to_sparse_csr()", "x.to_sparse_coo(1)"),
    differentiable_formats=("x.to_sparse_coo(x.ndim)",),
    views={
        "transpose": {"paddle.moveaxis(x, 0, -1)": "np.moveaxis(x, 0, -1)"},
        "slice": {"paddle.slice(x, [0], [1], [3])": "x[1:3]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
