"""The built-in operators: every family's specifications, joined to every framework's bindings.

Nothing is imported or bound until it is asked for, since most commands need none of it.
"""

import functools
import importlib
from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType

from tensorcase import frameworks
from tensorcase.frameworks.bindings import Bindings
from tensorcase.operators import families
from tensorcase.operators.binding import bind_family
from tensorcase.operators.specification import Operator

# The operators of these families each speak for every call of their name, so an audit can take their promises.
GENERAL = (
    "unary", "binary", "activations", "reductions", "scans", "sorting", "searching", "indexing", "gathering",
    "scattering", "embeddings", "shapes", "joins", "diagonals", "padding", "products", "linalg", "convolution",
    "pooling", "resampling", "normalisation", "attention", "losses", "fft", "conversion", "fsa", "ragged",
    "transducers",
)  # fmt: skip
RARE = (
    "special", "namesakes", "rare_decompositions", "rare_solvers", "rare_products", "rare_transforms", "rare_layers",
    "rare_losses", "histograms", "quantization", "sequences", "sparse",
)  # fmt: skip
FAMILIES = (*GENERAL, "numbers", "creation", *RARE, "chains", "modules", "optimizers")


def family(name: str) -> ModuleType:
    """Return a family's module."""
    return importlib.import_module(f"{families.__name__}.{name}")


@functools.cache
def bindings() -> Mapping[str, Bindings]:
    """Return each framework's bindings."""
    return {
        name: importlib.import_module(f"{frameworks.__name__}.{name}.bindings").BINDINGS for name in frameworks.NAMES
    }


@functools.cache
def operators(names: Sequence[str] = FAMILIES) -> list[Operator]:
    """Return the operators of these families, or of all. Each is of one framework."""
    return [operator for name in names for operator in _bound(name)]


def _bound(name: str) -> Iterator[Operator]:
    """Yield a family's operators. One that makes more of a binding than its spelling has a function for that."""
    module = family(name)
    if hasattr(module, "operators"):
        yield from module.operators(bindings())
    else:
        yield from bind_family(name, module.SPECIFICATIONS, bindings())
