"""How Paddle spells the operators of sparse tensors."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 isnan asin atan asinh atanh neg deg2rad rad2deg"
PAIR = "(sparse(x), sparse(y)).to_dense()"
FROM_ROWS = (
    "made = x.to_sparse_csr(); paddle.sparse.sparse_csr_tensor(made.crows(), made.cols(), made.values(), x.shape"
)
TOTAL_HAS_AN_AXIS = Convention(
    True,
    "With no axis given, the sum is a tensor of one element, whose shape is [1].",
    "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/sparse/sum_en.html",
)

TABLE: Table = {
    **{f"sparse.{name}": f"paddle.sparse.{name}(sparse(x)).to_dense()" for name in KEEP_ZEROS.split()},
    # These take a dense operand only as a bias, which they add to what is stored.
    "sparse.add": Binding(f"paddle.sparse.add{PAIR}", lacks="alpha"),
    "sparse.sub": Binding(f"paddle.sparse.subtract{PAIR}", aka="sparse.subtract", lacks="alpha"),
    "sparse.mul": Binding(f"paddle.sparse.multiply{PAIR}", aka="sparse.multiply"),
    "sparse.divide": "paddle.sparse.divide(sparse(x), divisor).to_dense()",
    "sparse.pow": "paddle.sparse.pow(sparse(x), exponent).to_dense()",
    "sparse.sum": Binding(
        "paddle.sparse.sum(sparse(x), dims, keepdim=keepdim).to_dense()",
        conventions={"total_has_an_axis": TOTAL_HAS_AN_AXIS},
    ),
    "sparse.sum/dtype": "paddle.sparse.sum(sparse(x), dims, dtype).to_dense()",
    "sparse.cast": "paddle.sparse.cast(sparse(x), index_dtype, dtype).to_dense()",
    "sparse.transpose": "paddle.sparse.transpose(sparse(x), perm).to_dense()",
    "sparse.reshape": "paddle.sparse.reshape(sparse(x), shape).to_dense()",
    # It can reshape only the sparse axes.
    "sparse.reshape/columns": "paddle.sparse.reshape(x.to_sparse_coo(2), shape).to_dense()",
    "sparse.slice": "paddle.sparse.slice(sparse(x), [dim], [start], [end]).to_dense()",
    "sparse_mask": "paddle.sparse.mask_as(y, x.to_sparse_coo(2)).to_dense()",
    "numpy/sparse": "sparse(x).numpy()",
    "sparse.softmax": "paddle.sparse.nn.functional.softmax(x.to_sparse_coo(2), dim).to_dense()",
    "sparse_coo_tensor": Binding(
        "made = paddle.sparse.coalesce(paddle.sparse.sparse_coo_tensor(places, values, size)); "
        "paddle.sparse.sparse_coo_tensor(made.indices(), made.values(), made.shape).to_dense()",
        lacks="check_invariants is_coalesced",
    ),
    "sparse_coo_tensor/dtype": (
        "made = x.to_sparse_coo(2); "
        "paddle.sparse.sparse_coo_tensor(made.indices(), made.values(), x.shape, dtype).to_dense()"
    ),
    "sparse_csr_tensor": Binding(f"{FROM_ROWS}).to_dense()", lacks="check_invariants"),
    "sparse_csr_tensor/dtype": f"{FROM_ROWS}, dtype).to_dense()",
}
