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
    """Dtypes of one group tend to share their kernels, and so their bugs."""
    if dtype in SCALARS:
        return "scalar"
    if dtype in ("float16", "bfloat16"):
        return "half"
    return "integer" if dtype in INTEGERS else "complex" if dtype in COMPLEX else dtype


def rank(dtype: str) -> int:
    """bool, integer, float, complex: a value cannot be stored in a lower rank without losing its meaning."""
    dtype = SCALARS.get(dtype, dtype)
    return 0 if dtype == "bool" else 1 if dtype in INTEGERS else 3 if dtype in COMPLEX else 2


def in_numpy(dtype: str) -> str:
    """The NumPy dtype that carries its values."""
    return "float32" if dtype == "bfloat16" else SCALARS.get(dtype, dtype)


def size(dtype: str) -> int:
    """In bytes."""
    return int("".join(filter(str.isdigit, dtype)) or 8) // 8


def wider(dtype: str) -> str:
    return ("int64", "float64", "float64", "complex128")[rank(dtype)]
