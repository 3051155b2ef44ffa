"""How Paddle spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual
from .diagonals import DIAGONAL

# The dtype that the method of each name gives. Each of these dtypes also has a method of its own name.
_CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bfloat16": "bfloat16",
    "long": "int64",
    "int": "int32",
    "short": "int16",
    "char": "int8",
    "byte": "uint8",
    "bool": "bool",
    "cfloat": "complex64",
    "cdouble": "complex128",
}

TABLE: Table = {
    **usual("""
        cast item/float item/int item/bool detach copy positive isreal combinations view_as reduce_as argwhere
        permute/alias view_as_complex/alias matrix_transpose matmul/linalg msort negative greater true_divide
        bitwise_invert increment scatter_add scatter_reduce fill_diagonal_tensor
    """),
    **renamed(view_as_real_copy="view_as_real", type="to"),
    **{
        name: Binding(lacks="memory_format", fixed={"dtype": dtype})
        for alias, dtype in _CASTS.items()
        for name in (alias, dtype)
    },
    "cpu": Binding(lacks="memory_format"),
    # Its offset counts bytes.
    "as_strided": Binding(keywords={"storage_offset": "offset=(storage_offset or 0) * x.element_size()"}),
    "split_with_sizes": Binding(keywords={"dim": "dim"}),
    "row_stack": "paddle.row_stack([x, y])",
    "diagonal/linalg": DIAGONAL,
}
