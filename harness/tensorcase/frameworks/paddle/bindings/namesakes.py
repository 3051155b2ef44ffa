"""How Paddle spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("""
        float double half long int short char cfloat cdouble bool bfloat16 float32 float64 float16 int64 int32 int16
        int8 complex64 complex128 cast item/float item/int item/bool detach as_strided copy atleast_1d atleast_2d
        positive isreal hsplit vsplit dsplit combinations view_as reduce_as view_as_complex argwhere ravel narrow
        permute matrix_transpose row_stack diagonal/linalg matmul/linalg repeat split_with_sizes msort negative
        greater true_divide bitwise_invert increment scatter_add scatter_reduce fill_diagonal_tensor
    """),
    **renamed(view_as_real_copy="view_as_real"),
    "type": Binding("x.to('float64')", aka="to"),
}
