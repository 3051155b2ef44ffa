"""How torch spells the operators of sparse tensors."""

from __future__ import annotations

from ...bindings import Table

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 isnan asin atan asinh atanh neg deg2rad rad2deg"


def compressed(kind: str, outer: str, inner: str, blocks: str = "") -> str:
    """Return source that takes `x` apart in a compressed sparse format, and makes a tensor of the parts."""
    parts = f"made.{outer}_indices(), made.{inner}_indices(), made.values(), x.shape"
    return f"made = x.to_sparse_{kind}({blocks}); torch.sparse_{kind}_tensor({parts})"


TABLE: Table = {
    **{f"sparse.{name}": f"torch.{name}(sparse(x))" for name in KEEP_ZEROS.split()},
    **{f"sparse.{name}": f"torch.{name}(sparse(x), sparse(y)).to_dense()" for name in ("add", "sub", "mul")},
    # `sub` takes no dense operand.
    **{f"sparse.{name}/dense": f"torch.{name}(sparse(x), y).to_dense()" for name in ("add", "mul")},
    "sparse.pow": "sparse(x).pow(2)",
    "sparse.sum": "torch.sparse.sum(sparse(x), dims)",
    "sparse.sum/dtype": "torch.sparse.sum(sparse(x), dims, getattr(torch, dtype))",
    "sparse.cast": "sparse(x).to(getattr(torch, dtype))",
    "sparse.mm": "torch.sparse.mm(sparse(x), y)",
    "sparse.matmul": "sparse(x) @ y",
    "smm": "torch.smm(sparse(x), y).to_dense()",
    "hspmm": "torch.hspmm(sparse(x), y).to_dense()",
    "sparse.addmm": "torch.sparse.addmm(z, sparse(x), y)",
    "sspaddmm": "torch.sspaddmm(sparse(z), sparse(x), y)",
    "sparse.transpose": "sparse(x).t()",
    "sparse.slice": "sparse(x).narrow_copy(1, 0, min(2, x.shape[1]))",
    "sparse_mask": "y.sparse_mask(x.to_sparse()).to_dense()",
    "sparse.softmax": "torch.sparse.softmax(x.to_sparse(), dim).to_dense()",
    "sparse.log_softmax": "torch.sparse.log_softmax(x.to_sparse(), dim).to_dense()",
    "sparse_coo_tensor": (
        "made = torch.sparse_coo_tensor(places, values, [3, 3]).coalesce(); "
        "torch.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()"
    ),
    "sparse_compressed_tensor": (
        "made = x.to_sparse_csr(); parts = made.crow_indices(), made.col_indices(), made.values(); "
        "torch.sparse_compressed_tensor(*parts, x.shape, layout=made.layout)"
    ),
    "sparse_csr_tensor": compressed("csr", "crow", "col"),
    "sparse_csc_tensor": compressed("csc", "ccol", "row"),
    "sparse_bsr_tensor": compressed("bsr", "crow", "col", "1"),
    "sparse_bsc_tensor": compressed("bsc", "ccol", "row", "1"),
    "to_sparse_coo": "x.to_sparse_coo()",
    "crow_indices_copy": "torch.crow_indices_copy(x.to_sparse_csr())",
    "col_indices_copy": "torch.col_indices_copy(x.to_sparse_csr())",
}
