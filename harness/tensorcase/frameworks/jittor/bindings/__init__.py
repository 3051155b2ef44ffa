"""The built-in operators that Jittor has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Bindings, Table
from . import (
    activations,
    attention,
    binary,
    conversion,
    convolution,
    creation,
    indexing,
    linalg,
    losses,
    modules,
    namesakes,
    normalisation,
    numbers,
    optimizers,
    pooling,
    products,
    reductions,
    resampling,
    shapes,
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
    "indexing": indexing.TABLE,
    "linalg": linalg.TABLE,
    "losses": losses.TABLE,
    "modules": modules.TABLE,
    "namesakes": namesakes.TABLE,
    "normalisation": normalisation.TABLE,
    "numbers": numbers.TABLE,
    "optimizers": optimizers.TABLE,
    "pooling": pooling.TABLE,
    "products": products.TABLE,
    "reductions": reductions.TABLE,
    "resampling": resampling.TABLE,
    "shapes": shapes.TABLE,
    "special": special.TABLE,
    "unary": unary.TABLE,
}

BINDINGS = Bindings(function="jt", functional="nn", tables=TABLES)
