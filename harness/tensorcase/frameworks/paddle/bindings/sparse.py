"""How Paddle spells the operators of sparse tensors."""

from __future__ import annotations

from ...bindings import Table

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 isnan asin atan asinh atanh neg deg2rad rad2deg"


TABLE: Table = {
    **{f"sparse.{name}": f"paddle.sparse.{name}(sparse(x)).to_dense()" for name in KEEP_ZEROS.split()},
    # These take a dense operand only as a bias, which they add to what is stored.
    **{
        f"sparse.{name}": f"paddle.sparse.{name}(sparse(x), sparse(y)).to_dense()"
        for name in ("add", "subtract", "multiply")
    },
    "sparse.divide": "paddle.sparse.divide(sparse(x), 2.0).to_dense()",
    "sparse.pow": "paddle.sparse.pow(sparse(x), 2).to_dense()",
    "sparse.sum": "paddle.sparse.sum(sparse(x), dims).to_dense()",
    "sparse.sum/dtype": "paddle.sparse.sum(sparse(x), dims, dtype).to_dense()",
    "sparse.cast": "paddle.sparse.cast(sparse(x), None, dtype).to_dense()",
    "sparse.transpose": "paddle.sparse.transpose(sparse(x), [1, 0]).to_dense()",
    "sparse.reshape": "paddle.sparse.reshape(sparse(x), [1, -1]).to_dense()",
    "sparse.slice": "paddle.sparse.slice(sparse(x), [1], [0], [2]).to_dense()",
    "sparse_mask": "paddle.sparse.mask_as(y, x.to_sparse_coo(2)).to_dense()",
    "numpy/sparse": "sparse(x).numpy()",
    "sparse_coo_tensor": (
        "made = paddle.sparse.coalesce(paddle.sparse.sparse_coo_tensor(places, values, [3, 3])); "
        "paddle.sparse.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()"
    ),
    "sparse_csr_tensor": (
        "made = x.to_sparse_csr(); "
        "paddle.sparse.sparse_csr_tensor(made.crows(), made.cols(), made.values(), x.shape).to_dense()"
    ),
}
