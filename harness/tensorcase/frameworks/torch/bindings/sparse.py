"""How torch spells the operators of sparse tensors."""

from __future__ import annotations

from ...bindings import Binding, Table

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 asin atan asinh atanh neg deg2rad rad2deg"
ASKED = "dtype=getattr(torch, dtype)"
CHECKS = "check_invariants=check_invariants"
SCALES = "beta=beta, alpha=alpha"
ROWS, COLUMNS = "made.crow_indices(), made.col_indices()", "made.ccol_indices(), made.row_indices()"
# For each constructor: the method that takes `x` apart, and the indices among those parts.
PARTS = {
    "coo": ("to_sparse()", "made.indices()"),
    "csr": ("to_sparse_csr()", ROWS),
    "csc": ("to_sparse_csc()", COLUMNS),
    "bsr": ("to_sparse_bsr({blocksize})", ROWS),
    "bsc": ("to_sparse_bsc({blocksize})", COLUMNS),
    "compressed": ("to_sparse_csr()", ROWS),
}


def rebuilt(kind: str, blocksize: str, option: str) -> str:
    """Return source that takes `x` apart in a sparse format, and makes a tensor of the parts."""
    method, indices = PARTS[kind]
    layout = "layout=made.layout, " if kind == "compressed" else ""
    made = f"torch.sparse_{kind}_tensor({indices}, made.values(), x.shape, {layout}{option})"
    return f"made = x.{method.format(blocksize=blocksize)}; {made}"


def with_out(call: str, then: str = "") -> Binding:
    """Return the binding of a call that can also write to a sparse tensor. An `out` form would give it a dense one."""
    written = f"target = torch.zeros_like({call}); {call[:-1]}, out=target); target{then}"
    return Binding(call + then, forms={"sparse-out": written})


TABLE: Table = {
    **{f"sparse.{name}": with_out(f"torch.{name}(sparse(x))") for name in KEEP_ZEROS.split()},
    "sparse.isnan": "torch.isnan(sparse(x))",
    **{
        f"sparse.{name}": with_out(f"torch.{name}(sparse(x), sparse(y), alpha=alpha)", ".to_dense()")
        for name in ("add", "sub")
    },
    "sparse.mul": with_out("torch.mul(sparse(x), sparse(y))", ".to_dense()"),
    # `sub` takes no dense operand.
    "sparse.add/dense": "torch.add(sparse(x), y, alpha=alpha).to_dense()",
    "sparse.add/to-dense": "torch.add(y, sparse(x), alpha=alpha)",
    "sparse.mul/dense": "torch.mul(sparse(x), y).to_dense()",
    "sparse.divide": "sparse(x).divide(divisor)",
    "sparse.pow": "sparse(x).pow(exponent)",
    "sparse.sum": Binding("torch.sparse.sum(sparse(x), dims)", lacks="keepdim"),
    "sparse.sum/dtype": f"torch.sparse.sum(sparse(x), dims, {ASKED})",
    "sparse.cast": Binding("sparse(x).to(getattr(torch, dtype))", lacks="index_dtype"),
    "sparse.mm": "torch.sparse.mm(sparse(x), y)",
    "sparse.mm/sparse": "torch.sparse.mm(sparse(x), sparse(y))",
    "sparse.mm/reduce": "torch.sparse.mm(x.to_sparse_csr(), y, reduce)",
    "sparse.matmul": "sparse(x) @ y",
    "smm": "torch.smm(sparse(x), y).to_dense()",
    "hspmm": with_out("torch.hspmm(sparse(x), y)", ".to_dense()"),
    "sparse.addmm": f"torch.sparse.addmm(z, sparse(x), y, {SCALES})",
    "sspaddmm": with_out(f"torch.sspaddmm(sparse(z), sparse(x), y, {SCALES})"),
    "sparse.transpose": Binding("sparse(x).t()", fixed={"perm": [1, 0]}),
    "sparse.permute": "sparse(x).permute(perm)",
    "sparse.slice": (
        "first, last, _ = slice(start, end).indices(x.shape[dim]); "
        "sparse(x).narrow_copy(dim, first, max(last - first, 0))"
    ),
    "sparse_mask": "y.sparse_mask(x.to_sparse()).to_dense()",
    **{f"sparse.{name}": f"torch.sparse.{name}(x.to_sparse(), dim).to_dense()" for name in ("softmax", "log_softmax")},
    **{
        f"sparse.{name}/dtype": f"torch.sparse.{name}(x.to_sparse(), dim, {ASKED}).to_dense()"
        for name in ("softmax", "log_softmax")
    },
    "sparse_coo_tensor": (
        f"made = torch.sparse_coo_tensor(places, values, size=size, {CHECKS}, is_coalesced=is_coalesced).coalesce(); "
        "torch.sparse_coo_tensor(made.indices(), made.values(), made.shape).to_dense()"
    ),
    **{f"sparse_{kind}_tensor": rebuilt(kind, "blocksize", CHECKS) for kind in PARTS if kind != "coo"},
    **{f"sparse_{kind}_tensor/dtype": rebuilt(kind, "1", ASKED) for kind in PARTS},
    "to_sparse_coo": "x.to_sparse_coo()",
    "crow_indices_copy": "torch.crow_indices_copy(x.to_sparse_csr())",
    "col_indices_copy": "torch.col_indices_copy(x.to_sparse_csr())",
}
