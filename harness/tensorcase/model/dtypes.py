"""The dtypes that a sweep knows, simplest first."""

from __future__ import annotations

FLOATS = ("float32", "float64", "float16", "bfloat16")
INTEGERS = ("int64", "int32", "int16", "int8", "uint8", "uint16", "uint32", "uint64", "bool")
NARROW = INTEGERS[2:]  # small, or unsigned
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX
ALL = FLOATS + INTEGERS + COMPLEX
OF_LITERALS = ("float32", "int64", "bool")  # what a tensor is, if it is made from Python's numbers and no more is said
SCALARS = {"python-float": "float64", "python-int": "int64", "python-bool": "bool"}


def group(dtype: str) -> str:
    """Return a dtype's group, such as "half". Dtypes of one group tend to share their kernels, and so their bugs."""
    if dtype in SCALARS:
        return "scalar"
    if dtype in ("float16", "bfloat16"):
        return "half"
    if dtype in INTEGERS:
        return "integer"
    return "complex" if dtype in COMPLEX else dtype


def rank(dtype: str) -> int:
    """Return 0 for bool, 1 for integers, 2 for floats and 3 for complex. A lower rank cannot hold a higher's values."""
    dtype = SCALARS.get(dtype, dtype)
    if dtype == "bool":
        return 0
    if dtype in INTEGERS:
        return 1
    return 3 if dtype in COMPLEX else 2


def in_numpy(dtype: str) -> str:
    """Return the NumPy dtype that carries a dtype's values."""
    return "float32" if dtype == "bfloat16" else SCALARS.get(dtype, dtype)


def size(dtype: str) -> int:
    """Return the bytes of one element."""
    return int("".join(filter(str.isdigit, dtype)) or 8) // 8


def wider(dtype: str) -> str:
    """Return the dtype that `out` has when it is wider than a result of this dtype."""
    return ("int64", "float64", "float64", "complex128")[rank(dtype)]
