"""The built-in operators: every family's specifications, joined to every framework's bindings."""

import importlib
from types import ModuleType

from tensorcase import frameworks
from tensorcase.frameworks.bindings import Bindings
from tensorcase.operators.binding import bind_family
from tensorcase.operators.families import (
    activations,
    attention,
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
    pooling,
    products,
    reductions,
    resampling,
    shapes,
    sparse,
    special,
    unary,
)
from tensorcase.operators.specification import Operator

BINDINGS: dict[str, Bindings] = {
    name: importlib.import_module(f"{frameworks.__name__}.{name}.bindings").BINDINGS for name in frameworks.NAMES
}


def _operators(*families: ModuleType) -> list[Operator]:
    """Return the operators of families that need nothing of a framework but its table."""
    return [
        operator
        for family in families
        for operator in bind_family(family.__name__.rpartition(".")[2], family.SPECIFICATIONS, BINDINGS)
    ]


# Each of these speaks for every call of its operator, so an audit can take its promises.
GENERAL = [
    *_operators(unary, binary, activations, reductions, indexing, shapes, products, linalg),
    *_operators(convolution, pooling, resampling, normalisation, attention, losses, fft, conversion, fsa),
]
BUILT_IN = [
    *GENERAL,
    *_operators(numbers, special, namesakes, creation),
    *chains.operators(BINDINGS),
    *sparse.operators(BINDINGS),
    *modules.operators(BINDINGS),
    *_operators(optimizers),
]
