"""Casts, and conversion to and from NumPy, DLPack, lists, sparse tensors and files."""

from typing import Any

from tensorcase.model.dtypes import ALL
from tensorcase.operators.families.spelling import ALL_THREE, TWO, method
from tensorcase.operators.specification import Operator, operator

X = "x=real(*S, grad=False)"
ARRAY = "x=real(*S, raw=True)"
IN_NUMPY = [dtype for dtype in ALL if dtype != "bfloat16"]
# A value that the new dtype cannot hold is cast by convention, so the operand is small and positive.
CAST = "x=tensor('4 * U', *S, repeats=True), dtype=pick({})"


def copies(name: str, arguments: str, numpy: str = "np.array(x)", **spellings: Any) -> Operator:
    return operator(name, arguments, "exact reshapes leaves", numpy=numpy, **spellings)


def cast(variant: str, dtypes: str, traits: str) -> Operator:
    return operator(
        f"to/{variant}",
        CAST.format(dtypes),
        f"elementwise casts as-asked {traits}",
        torch="x.to(getattr(torch, dtype))",
        paddle="x.astype(dtype)",
        jittor="x.cast(dtype)",
        numpy="x.astype(dtype)",
        aka={"paddle": "astype", "jittor": "cast"},
        dtypes=[dtype for dtype in ALL if "complex" not in dtype],
    )


OPERATORS = [
    cast("float", "'float64', 'float32'", ""),
    cast("half", "'float16'", "own-gradient"),
    cast("integer", "'int64', 'int32', 'uint8', 'bool'", "exact"),
    method("type_as(y)", "torch", "x=positive(*S), y=real(1, grad=False)", "casts by-dtype"),
    copies("from_numpy", ARRAY, torch="torch.from_numpy(x)", dtypes=IN_NUMPY),
    copies("as_tensor", ARRAY, torch="torch.as_tensor(x)", dtypes=IN_NUMPY),
    copies(
        "tensor",
        ARRAY,
        torch="torch.tensor(x)",
        paddle="paddle.to_tensor(x)",
        jittor="jt.array64(x)",
        aka={"paddle": "to_tensor", "jittor": "array"},
        dtypes=IN_NUMPY,
    ),
    copies(
        "tensor/list",
        "x=real(m + 1, n, raw=True)",
        torch="torch.tensor(x.tolist(), dtype=getattr(torch, x.dtype.name))",
        paddle="paddle.to_tensor(x.tolist(), dtype=x.dtype.name)",
        aka={"paddle": "to_tensor"},
        dtypes=IN_NUMPY,
    ),
    copies(
        "tensor/tensors",
        "x=real(min(m, 4) + 1, n, grad=False)",
        paddle="paddle.to_tensor(list(x))",
        aka={"paddle": "to_tensor"},
    ),
    copies("numpy", X, **dict.fromkeys(ALL_THREE.split(), "x.numpy()"), dtypes=IN_NUMPY),
    copies("tolist", X, **dict.fromkeys(ALL_THREE.split(), "np.array(x.tolist()).reshape(tuple(x.shape))")),
    copies("item", "x=real(1, 1, grad=False)", "x[0, 0]", **dict.fromkeys(ALL_THREE.split(), "x.item()")),
    copies(
        "dlpack",
        X,
        torch="import torch.utils.dlpack as dlpack; dlpack.from_dlpack(dlpack.to_dlpack(x))",
        paddle="paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x))",
    ),
    copies("dlpack/to-numpy", X, **dict.fromkeys(TWO.split(), "np.from_dlpack(x)"), dtypes=IN_NUMPY),
    copies("dlpack/from-numpy", ARRAY, torch="torch.from_dlpack(x)", paddle="paddle.from_dlpack(x)", dtypes=IN_NUMPY),
    copies("deepcopy", X, **dict.fromkeys(ALL_THREE.split(), "import copy; copy.deepcopy(x)")),
    copies(
        "save",
        X,
        torch="import io; file = io.BytesIO(); torch.save(x, file); torch.load(io.BytesIO(file.getvalue()))",
        paddle="import io; file = io.BytesIO(); paddle.save(x, file); paddle.load(io.BytesIO(file.getvalue()))",
    ),
    operator(
        "to_sparse",
        "x=real(*S1)",
        "own-gradient",
        torch="x.to_sparse().to_dense()",
        paddle="x.to_sparse_coo(x.ndim).to_dense()",
        numpy="np.array(x)",
        aka={"paddle": "to_sparse_coo"},
    ),
]
