"""Special functions: Bessel's and Airy's, the orthogonal polynomials, gamma and zeta.

Their arguments are drawn on both sides of the usual range, since a kernel changes its method there.
"""

from typing import Annotated, Any

import numpy as np
import scipy

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.activations import Axis, WithAxes, log_softmax, softmax
from tensorcase.operators.signature import Declared, index, positive, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Shape = list[int]

# SciPy's names for the functions that it has under another.
OF_POSITIVES = {
    "bessel_y0": "y0",
    "bessel_y1": "y1",
    "modified_bessel_k0": "k0",
    "modified_bessel_k1": "k1",
    "scaled_modified_bessel_k0": "k0e",
    "scaled_modified_bessel_k1": "k1e",
}
OF_REALS = {"modified_bessel_i0": "i0", "modified_bessel_i1": "i1"}
POLYNOMIALS = {
    "hermite_polynomial_h": "eval_hermite",
    "hermite_polynomial_he": "eval_hermitenorm",
    "laguerre_polynomial_l": "eval_laguerre",
    "legendre_polynomial_p": "eval_legendre",
}


def between(low: int, high: int, shape: Shape, grad: bool = True) -> Declared:
    """Return an operand whose values are spread over an interval."""
    return tensor(f"{high - low} * U + {low}", *shape, repeats=True, grad=grad)


def _positives(pick: Pick, S: Shape) -> Declared:
    """Return the argument of a function that is real only from 0 on."""
    ranges = {"near 0": positive(*S), "up to 32": between(0, 32, S), "of either sign": real(*S)}
    return ranges[pick(*ranges)]


def _reals(pick: Pick, S: Shape) -> Declared:
    """Return the argument of a function of any real number."""
    ranges = {"near 0": real(*S), "from -16 to 16": between(-16, 16, S)}
    return ranges[pick(*ranges)]


def _points(pick: Pick, S: Shape) -> Declared:
    """Return the argument of a polynomial. Most have all their roots between -1 and 1, and a shifted one from 0 on."""
    ranges = {"from -4 to 4": real(*S), "from -1 to 1": between(-1, 1, S), "from 0 to 1": between(0, 1, S)}
    return ranges[pick(*ranges)]


def _degree(pick: Pick, broadcast: Pick, S: Shape) -> Any:
    """Return one degree for all the points, or an operand of them."""
    degree = pick(3, 0, 1, 2, 7, 12, 25, "a tensor")
    return index(*broadcast(S), below=16) if degree == "a tensor" else degree


def _exponents(pick: Pick, S: Shape) -> Declared:
    """Return the exponents of a series, which converges only above 1. No gradient is promised for them."""
    ranges = {"above 1": (1, 5), "up to 33": (1, 33), "around 1": (-1, 3)}
    return between(*ranges[pick(*ranges)], S, grad=False)


def _offset(pick: Pick, broadcast: Pick, S: Shape) -> Any:
    """Return one offset for all the series, or an operand of them."""
    offset = pick(2, 1, 0.25, 30.0, "a tensor")
    return positive(*broadcast(S)) if offset == "a tensor" else offset


Reals = Annotated[Array, _reals]
Points = Annotated[Array, _points]
Degree = Annotated[int | Array, _degree]


@specify.function(
    "elementwise own-gradient", name="{function}", call="special.{function}", each={"function": list(OF_POSITIVES)}
)
def bessel_of_the_second_kind(x: Annotated[Array, _positives], *, function: str = "") -> Array:
    return np.asarray(getattr(scipy.special, OF_POSITIVES[function])(x))


@specify.function(
    "elementwise own-gradient", name="{function}", call="special.{function}", each={"function": list(OF_REALS)}
)
def bessel_of_the_first_kind(x: Reals, *, function: str = "") -> Array:
    return np.asarray(getattr(scipy.special, OF_REALS[function])(x))


@specify.function("elementwise own-gradient", call="special.spherical_bessel_j0")
def spherical_bessel_j0(x: Reals) -> Array:
    return np.asarray(scipy.special.spherical_jn(0, np.abs(x)))  # it is even, and an old SciPy takes no negatives


@specify.function("elementwise own-gradient", call="special.airy_ai")
def airy_ai(x: Reals) -> Array:
    return np.asarray(scipy.special.airy(x)[0])


@specify.function(
    "elementwise own-gradient",
    name="{prefix}chebyshev_polynomial_{kind}",
    call="special.{prefix}chebyshev_polynomial_{kind}",
    each={"prefix": ("", "shifted_"), "kind": "tuvw"},
)
def chebyshev_polynomial(x: Points, degree: Degree, *, prefix: str = "", kind: str = "t") -> Array:
    """The third and fourth kinds are the difference and the sum of two neighbours of the second."""
    points = 2 * x - 1 if prefix == "shifted_" else x
    if kind == "t":
        return np.asarray(scipy.special.eval_chebyt(degree, points))
    second_kind, before = scipy.special.eval_chebyu(degree, points), scipy.special.eval_chebyu(degree - 1, points)
    return np.asarray(second_kind + {"u": 0, "v": -1, "w": 1}[kind] * before)


@specify.function(
    "elementwise own-gradient", name="{function}", call="special.{function}", each={"function": list(POLYNOMIALS)}
)
def orthogonal_polynomial(x: Points, degree: Degree, *, function: str = "") -> Array:
    return np.asarray(getattr(scipy.special, POLYNOMIALS[function])(degree, x))


@specify.function("elementwise non-finite", call="special.gammaln")
def gammaln(x: Reals) -> Array:
    return np.where(np.isinf(x), np.inf, scipy.special.gammaln(x.astype(float, casting="same_kind")))


@specify.function("elementwise", call="special.zeta")
def zeta(x: Annotated[Array, _exponents], q: Annotated[float | Array, _offset]) -> Array:
    return np.asarray(scipy.special.zeta(x, q))


@specify.function(
    "casts as-asked",
    name="{function}/special",
    call="special.{function}",
    each={"function": ("softmax", "log_softmax")},
)
def softmax_in_a_dtype(
    x: WithAxes,
    dim: Axis,
    dtype: Annotated[str | None, one_of("float64", "float32")] = None,
    *,
    function: str = "",
) -> Array:
    if np.iscomplexobj(x):
        raise ValueError("a softmax takes real numbers")
    return softmax(x, dim) if function == "softmax" else log_softmax(x, dim)
