"""The operators that a sweep knows, in a module for each family."""

from tensorcase.sweep.catalogue import (
    activations,
    binary,
    conversion,
    convolution,
    fft,
    fsa,
    indexing,
    linalg,
    losses,
    normalisation,
    reductions,
    shapes,
    unary,
)

FAMILIES = unary, binary, activations, reductions, indexing, shapes, linalg, convolution, normalisation, losses, fft
CATALOGUE = [operator for family in (*FAMILIES, conversion, fsa) for operator in family.OPERATORS]
