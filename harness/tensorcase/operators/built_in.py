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
    diagonals,
    embeddings,
    fft,
    fsa,
    gathering,
    histograms,
    indexing,
    joins,
    linalg,
    losses,
    modules,
    namesakes,
    normalisation,
    numbers,
    optimizers,
    padding,
    pooling,
    quantization,
    ragged,
    rare_decompositions,
    rare_layers,
    rare_losses,
    rare_products,
    rare_solvers,
    rare_transforms,
    products,
    reductions,
    resampling,
    scans,
    scattering,
    searching,
    sequences,
    shapes,
    sorting,
    sparse,
    special,
    transducers,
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
    *_operators(unary, binary, activations, reductions, indexing, shapes, linalg),
    *_operators(joins, diagonals, padding),
    *_operators(scans, sorting, searching),
    *_operators(gathering, scattering, embeddings),
    *_operators(unary, binary, activations, reductions, indexing, shapes, products, linalg),
    *_operators(convolution, pooling, resampling, normalisation, attention, losses, fft, conversion, fsa),
    *_operators(ragged, transducers),
]
BUILT_IN = [
    *GENERAL,
    *_operators(numbers, special, namesakes, creation),
    *_operators(rare_decompositions, rare_solvers, rare_products, rare_transforms, rare_layers, rare_losses),
    *_operators(histograms, quantization, sequences),
    *chains.operators(BINDINGS),
    *sparse.operators(BINDINGS),
    *modules.operators(BINDINGS),
    *_operators(optimizers),
]
