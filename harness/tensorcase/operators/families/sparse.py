"""Sparse tensors, against the same dense values in NumPy."""

from collections.abc import Iterator
from typing import Any

from tensorcase.operators.specification import Operator, operator

FORMATS = {
    "torch": ("x.to_sparse()", "x.to_sparse_csr()", "x.to_sparse_csc()", "x.to_sparse(1)", "x.to_sparse_bsr(1)"),
    "paddle": ("x.to_sparse_coo(x.ndim)", "x.to_sparse_csr()", "x.to_sparse_coo(1)"),
}


def holed(name: str, shape: str = "m, n", values: str = "np.floor(4 * U) + 1") -> str:
    return f"{name}=tensor('np.where(V > 0.4, {values}, 0)', {shape}, repeats=True, grad=flows)"


X, SMALL = holed("x"), holed("x", values="U")
PAIR, PRODUCT = f"{X}, {holed('y')}", f"{holed('x', 'm, k')}, y=real(k, n)"
ASKED = "dtype=pick('float64', 'float32', 'int32', 'int64')"


def sparse(name: str, arguments: str, numpy: str | None, traits: str = "", **spellings: Any) -> Iterator[Operator]:
    """`sparse(x)` is each format in turn. Only Paddle's first promises gradients, and only to what is stored."""
    for framework, text in spellings.items():
        formats = FORMATS[framework]
        fields = {framework: text, "numpy": numpy, "steps": dict.fromkeys(formats, "x")}
        chosen = f"sparse=pick(*{formats}), flows=sparse == {FORMATS['paddle'][0]!r}, {arguments}"
        yield operator(name, chosen, f"own-gradient eager {traits}", **fields)


def keeps_zeros(name: str, numpy: str) -> Iterator[Operator]:
    spellings = {"torch": f"torch.{name}(sparse(x))", "paddle": f"paddle.sparse.{name}(sparse(x)).to_dense()"}
    return sparse(f"sparse.{name}", SMALL, f"np.{numpy}(x)", **spellings)


def of_two(torch: str, paddle: str) -> Iterator[Operator]:
    """torch's `sub` takes no dense operand. Paddle takes one only as a bias, which it adds to what is stored."""
    numpy = f"np.{paddle}(x, y)"
    yield from sparse(f"sparse.{torch}", PAIR, numpy, torch=f"torch.{torch}(sparse(x), sparse(y)).to_dense()")
    yield from sparse(
        f"sparse.{paddle}", PAIR, numpy, paddle=f"paddle.sparse.{paddle}(sparse(x), sparse(y)).to_dense()"
    )
    if torch != "sub":
        dense = f"{X}, y=real(*broadcast([m, n]))"
        yield from sparse(f"sparse.{torch}/dense", dense, numpy, torch=f"torch.{torch}(sparse(x), y).to_dense()")


def in_torch(name: str, arguments: str, text: str, numpy: str | None = None, *, flows: bool = False) -> Operator:
    return operator(name, f"flows={flows}, {arguments}", "own-gradient eager", torch=text, numpy=numpy)


def compressed(kind: str, outer: str, inner: str, blocks: str = "") -> Operator:
    parts = f"made.{outer}_indices(), made.{inner}_indices(), made.values(), x.shape"
    text = f"made = x.to_sparse_{kind}({blocks}); torch.sparse_{kind}_tensor({parts})"
    return in_torch(f"sparse_{kind}_tensor", X, text, "x + 0")


UNARY = {name: name for name in ("abs", "sin", "tan", "sinh", "tanh", "sqrt", "square", "log1p", "expm1", "isnan")}
UNARY |= {f"a{name}": f"arc{name}" for name in ("sin", "tan", "sinh", "tanh")}
UNARY |= {"neg": "negative", "deg2rad": "deg2rad", "rad2deg": "rad2deg"}
ROWS = holed("x", values="4 * U + 1") + ", dim=pick(1, 0)"
OPERATORS = [
    *(each for name, numpy in UNARY.items() for each in keeps_zeros(name, numpy)),
    *of_two("add", "add"),
    *of_two("sub", "subtract"),
    *of_two("mul", "multiply"),
    *sparse("sparse.divide", X, "x / 2", "truncates", paddle="paddle.sparse.divide(sparse(x), 2.0).to_dense()"),
    *sparse("sparse.pow", X, "x**2", torch="sparse(x).pow(2)", paddle="paddle.sparse.pow(sparse(x), 2).to_dense()"),
    *sparse(
        "sparse.sum",
        f"{X}, dims=pick([0], [1], [0, 1])",
        "x.sum(tuple(dims))",
        torch="torch.sparse.sum(sparse(x), dims)",
        paddle="paddle.sparse.sum(sparse(x), dims).to_dense()",
    ),
    *sparse(
        "sparse.sum/dtype",
        f"{X}, dims=pick([0], [1], [0, 1]), {ASKED}",
        "x.sum(tuple(dims))",
        "as-asked casts",
        torch="torch.sparse.sum(sparse(x), dims, getattr(torch, dtype))",
        paddle="paddle.sparse.sum(sparse(x), dims, dtype).to_dense()",
    ),
    *sparse(
        "sparse.cast",
        f"{X}, {ASKED}",
        "x + 0",
        "as-asked casts",
        torch="sparse(x).to(getattr(torch, dtype))",
        paddle="paddle.sparse.cast(sparse(x), None, dtype).to_dense()",
    ),
    *sparse("sparse.mm", PRODUCT, "x @ y", torch="torch.sparse.mm(sparse(x), y)"),
    *sparse("sparse.matmul", PRODUCT, "x @ y", torch="sparse(x) @ y"),
    *sparse("smm", PRODUCT, "x @ y", torch="torch.smm(sparse(x), y).to_dense()"),
    *sparse("hspmm", PRODUCT, "x @ y", torch="torch.hspmm(sparse(x), y).to_dense()"),
    *sparse("sparse.addmm", f"{PRODUCT}, z=real(m, n)", "z + x @ y", torch="torch.sparse.addmm(z, sparse(x), y)"),
    in_torch(
        "sparse_compressed_tensor",
        X,
        "made = x.to_sparse_csr(); parts = made.crow_indices(), made.col_indices(), made.values(); "
        "torch.sparse_compressed_tensor(*parts, x.shape, layout=made.layout)",
        "x + 0",
    ),
    *sparse("sspaddmm", f"{PRODUCT}, {holed('z')}", "z + x @ y", torch="torch.sspaddmm(sparse(z), sparse(x), y)"),
    *sparse(
        "sparse.transpose",
        X,
        "x.T",
        torch="sparse(x).t()",
        paddle="paddle.sparse.transpose(sparse(x), [1, 0]).to_dense()",
    ),
    *sparse("sparse.reshape", X, "x.reshape(1, -1)", paddle="paddle.sparse.reshape(sparse(x), [1, -1]).to_dense()"),
    *sparse(
        "sparse.slice",
        X,
        "x[:, :2]",
        torch="sparse(x).narrow_copy(1, 0, min(2, x.shape[1]))",
        paddle="paddle.sparse.slice(sparse(x), [1], [0], [2]).to_dense()",
    ),
    operator(
        "sparse_mask",
        f"flows=False, {X}, y=real(m, n)",
        "casts eager",
        torch="y.sparse_mask(x.to_sparse()).to_dense()",
        paddle="paddle.sparse.mask_as(y, x.to_sparse_coo(2)).to_dense()",
        numpy="np.where(x == 0, 0, y)",
    ),
    *sparse("numpy/sparse", X, None, paddle="sparse(x).numpy()"),
    *(
        in_torch(f"sparse.{name}", ROWS, f"torch.sparse.{name}(x.to_sparse(), dim).to_dense()", flows=True)
        for name in ("softmax", "log_softmax")
    ),
    operator(
        "sparse_coo_tensor",
        "values=real(k, grad=False), places=index(2, k, below=3)",
        "eager",
        torch="made = torch.sparse_coo_tensor(places, values, [3, 3]).coalesce(); "
        "torch.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()",
        paddle="made = paddle.sparse.coalesce(paddle.sparse.sparse_coo_tensor(places, values, [3, 3])); "
        "paddle.sparse.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()",
        numpy="dense = np.zeros((3, 3), values.dtype); np.add.at(dense, tuple(places), values); dense",
    ),
    operator(
        "sparse_csr_tensor",
        f"flows=False, {X}",
        "own-gradient eager",
        paddle="made = x.to_sparse_csr(); "
        "paddle.sparse.sparse_csr_tensor(made.crows(), made.cols(), made.values(), x.shape).to_dense()",
        numpy="x + 0",
    ),
    compressed("csr", "crow", "col"),
    compressed("csc", "ccol", "row"),
    compressed("bsr", "crow", "col", "1"),
    compressed("bsc", "ccol", "row", "1"),
    in_torch("to_sparse_coo", X, "x.to_sparse_coo()", "x + 0"),
    *(in_torch(f"{part}_indices_copy", X, f"torch.{part}_indices_copy(x.to_sparse_csr())") for part in ("crow", "col")),
]
