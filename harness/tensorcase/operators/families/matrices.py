"""The matrices that solvers and decompositions are given. Each is well conditioned, but for an exact null space.

A formula has the distinct numbers `U` and further ones `V`, so each matrix of a batch has its own pivots and signs.
"""

from collections.abc import Mapping, Sequence

from tensorcase.operators.definition import Pick
from tensorcase.operators.signature import Declared, tensor

Kinds = Mapping[str, str]  # formulas by name, the usual one first
MOST_SIDE = 33
MOST_SINGULAR = 8  # the side of a singular matrix, whose other pivots must have a finite product
MOST_LOOPED = 130  # matrices along a batch axis, where the reference takes them one at a time


def side_of(n: int) -> int:
    """Return the side of a square matrix for a size that was drawn."""
    return min(n, MOST_SIDE)


def proportions(pick: Pick, n: int, ways: Sequence[str] = ("tall", "wide", "square")) -> tuple[int, int]:
    """Return the numbers of rows and columns of a matrix."""
    side = side_of(n)
    return {"tall": (side + 2, side), "wide": (side, side + 2), "square": (side, side)}[pick(*ways)]


def few(batch: Sequence[int]) -> list[int]:
    """Return batch axes that are short enough to loop over."""
    return [min(size, MOST_LOOPED) for size in batch]


def one_kind(pick: Pick, kinds: Kinds, shape: Sequence[int], grad: bool = True) -> Declared:
    """Return an operand of one of these kinds."""
    return tensor(kinds[pick(*kinds)], *shape, grad=grad)


def dominant(rows: int, columns: int) -> str:
    """Return the formula of a matrix whose diagonal outweighs the rest."""
    return f"2 * U - 1 + {min(rows, columns) + 1} * np.eye({rows}, {columns})"


def definite(side: int) -> str:
    """Return the formula of a symmetric matrix whose eigenvalues are positive."""
    return f"U + np.swapaxes(U, -1, -2) + {2 * side} * np.eye({side})"


def separated(rows: int, columns: int) -> str:
    """Return the formula of a matrix whose singular values are at least 1 apart, so that its vectors are stable."""
    return f"(2 * U - 1) / {max(rows, columns)} + 3 * np.eye({rows}, {columns}) * np.arange(1, {columns + 1})"


def rearranged(formula: str) -> Kinds:
    """Return a dominant matrix, and kinds with the same singular values that need pivoting or have negative pivots."""
    return {
        "dominant": formula,
        "rows shuffled": f"np.take_along_axis({formula}, np.argsort(V[..., :1], -2), -2)",
        "rows of either sign": f"({formula}) * np.sign(V[..., :1] - 0.5)",
    }


def deficient(formula: str, rows: int, columns: int, has_tolerance: bool) -> Kinds:
    """Return kinds in which one row and one column add nothing to the rank.

    A repeated line leaves a singular value of the size of a rounding, so it needs a tolerance well above that.
    """
    kinds = {}
    for name, (row, column) in {"a line of zeros": (rows - 1, columns - 1), "a first line of zeros": (0, 0)}.items():
        kinds[name] = f"({formula}) * np.outer(np.arange({rows}) != {row}, np.arange({columns}) != {column})"
    if has_tolerance:
        down, across = (f"np.arange({size}) % {max(size - 1, 1)}" for size in (rows, columns))
        kinds["a repeated line"] = f"({formula})[..., {down}, :][..., {across}]"
    return kinds


def symmetric(side: int) -> Kinds:
    """Return the kinds of symmetric matrix."""
    indefinite = f"U + np.swapaxes(U, -1, -2) + {2 * side + 2} * np.eye({side}) * np.sign(V - 0.5)"
    return {"definite": definite(side), "indefinite": indefinite}


def triangle(side: int, upper: bool) -> str:
    """Return the formula of a triangular matrix with a large positive diagonal, as a Cholesky factor may have."""
    return f"np.{'triu' if upper else 'tril'}(U) + {side} * np.eye({side})"


def square(pick: Pick, n: int, B: Sequence[int], grad: bool = True) -> Declared:
    """Return a batch of invertible matrices."""
    side = side_of(n)
    return one_kind(pick, rearranged(dominant(side, side)), [*B, side, side], grad)


def square_of_any_rank(pick: Pick, n: int, B: Sequence[int]) -> Declared:
    """Return a batch of square matrices, for a function that is smooth at the singular ones too."""
    side = side_of(n)
    formula = dominant(side, side)
    singular = deficient(formula, side, side, has_tolerance=False) if side <= MOST_SINGULAR else {}
    return one_kind(pick, {**rearranged(formula), **singular}, [*B, side, side])


def full_rank(pick: Pick, size: tuple[int, int], B: Sequence[int], grad: bool = True) -> Declared:
    """Return a batch of matrices of full rank, with these numbers of rows and columns."""
    return one_kind(pick, rearranged(dominant(*size)), [*B, *size], grad)


def any_rank(
    pick: Pick, size: tuple[int, int], B: Sequence[int], hermitian: bool, has_tolerance: bool, grad: bool
) -> Declared:
    """Return a batch of matrices whose rank may be deficient. Those need no gradient, since any move adds to it."""
    formula = definite(size[0]) if hermitian else dominant(*size)
    full = symmetric(size[0]) if hermitian else rearranged(formula)
    kinds = {**full, **deficient(formula, *size, has_tolerance)}
    kind = pick(*kinds)
    return tensor(kinds[kind], *B, *size, grad=grad and kind in full)
