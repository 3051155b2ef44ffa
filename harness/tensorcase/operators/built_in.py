"""The operators that a sweep knows, in a module for each family."""

from tensorcase.operators.families import (
    activations,
    binary,
    chains,
    conversion,
    convolution,
    creation,
    fft,
    fsa,
    indexing,
    linalg,
    losses,
    modules,
    namesakes,
    normalisation,
    numbers,
    optimizers,
    reductions,
    shapes,
    sparse,
    special,
    unary,
)

FAMILIES = unary, binary, activations, reductions, indexing, shapes, linalg, convolution, normalisation, losses, fft
# Each of these speaks for every call of its operator, so an audit can take its promises.
GENERAL = [operator for family in (*FAMILIES, conversion, fsa) for operator in family.OPERATORS]
PARTICULAR = numbers, special, namesakes, creation, chains, sparse, modules, optimizers
BUILT_IN = [*GENERAL, *(operator for family in PARTICULAR for operator in family.OPERATORS)]
