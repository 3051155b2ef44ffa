"""Casts, and conversion to and from NumPy, DLPack, lists, sparse tensors and files."""

from collections.abc import Sequence

from tensorcase.model.dtypes import ALL
from tensorcase.operators.families.shorthand import function, method, operator, syntax
from tensorcase.operators.specification import Specification

X = "x=real(*S, grad=False)"
ARRAY = "x=real(*S, raw=True)"
COPIES = "exact reshapes leaves"
IN_NUMPY = [dtype for dtype in ALL if dtype != "bfloat16"]
# A value that the new dtype cannot hold is cast by convention, so the operand is small and positive.
CAST = "x=tensor('4 * U', *S, repeats=True), dtype=pick({})"


def copies(
    name: str, arguments: str, source: str = "", *, numpy: str = "np.array(x)", dtypes: Sequence[str] = ALL
) -> Specification:
    """Specify a conversion that keeps every value. Without a usual `source`, each binding spells it."""
    return syntax(source, arguments, COPIES, name=name, numpy=numpy, dtypes=dtypes)


def from_array(name: str, call: str) -> Specification:
    """Specify a function that makes a tensor of a NumPy array."""
    return function(call, ARRAY, COPIES, name=name, numpy="np.array(x)", dtypes=IN_NUMPY)


def cast(variant: str, targets: str, traits: str) -> Specification:
    """Specify a cast to one of some dtypes, whose name is in the argument `dtype`."""
    return operator(
        f"to/{variant}",
        CAST.format(targets),
        f"elementwise casts as-asked {traits}",
        numpy="x.astype(dtype)",
        dtypes=[dtype for dtype in ALL if "complex" not in dtype],
    )


SPECIFICATIONS = [
    cast("float", "'float64', 'float32'", ""),
    cast("half", "'float16'", "own-gradient"),
    cast("integer", "'int64', 'int32', 'uint8', 'bool'", "exact"),
    method("type_as(y)", "x=positive(*S), y=real(1, grad=False)", "casts by-dtype"),
    from_array("from_numpy", "from_numpy(x)"),
    from_array("as_tensor", "as_tensor(x)"),
    from_array("tensor", "tensor(x)"),
    copies("tensor/list", "x=real(m + 1, n, raw=True)", dtypes=IN_NUMPY),
    copies("tensor/tensors", "x=real(min(m, 4) + 1, n, grad=False)"),
    copies("numpy", X, "x.numpy()", dtypes=IN_NUMPY),
    copies("tolist", X, "np.array(x.tolist()).reshape(tuple(x.shape))"),
    copies("item", "x=real(1, 1, grad=False)", "x.item()", numpy="x[0, 0]"),
    copies("dlpack", X),
    copies("dlpack/to-numpy", X, "np.from_dlpack(x)", dtypes=IN_NUMPY),
    from_array("dlpack/from-numpy", "from_dlpack(x)"),
    copies("deepcopy", X, "import copy; copy.deepcopy(x)"),
    copies("save", X),
    operator("to_sparse", "x=real(*S1)", "own-gradient", numpy="np.array(x)"),
]
