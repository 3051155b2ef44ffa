"""How torch spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Binding, Table, usual
from .shapes import FORMAT, UNSQUEEZE

# The dtype that the method of each name gives.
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
        alias_copy detach_copy diagonal_copy expand_copy narrow_copy permute_copy select_copy slice_copy split_copy
        split_with_sizes_copy squeeze_copy t_copy transpose_copy unbind_copy unfold_copy view_copy unsafe_chunk
        unsafe_split split_with_sizes item/float item/int item/bool detach hash_tensor as_strided as_strided_copy
        to_mkldnn positive isreal resolve_conj resolve_neg conj adjoint combinations unravel_index reshape_as view_as
        sum_to_size view_as_real_copy view_as_complex_copy
    """),
    **{name: Binding(keywords=FORMAT, fixed={"dtype": dtype}) for name, dtype in _CASTS.items()},
    "unsqueeze_copy": UNSQUEEZE,
    "cpu": Binding(keywords=FORMAT),
    "type": "x.type(getattr(torch, dtype))",
    "nonzero_static": Binding(keywords={"size": "size"}),
    "row_stack": "torch.row_stack([x, y])",
    "diagonal/linalg": Binding(defaults={"dim1": -2, "dim2": -1}),
}
