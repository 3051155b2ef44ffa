"""How torch spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        alias_copy detach_copy diagonal_copy expand_copy narrow_copy permute_copy select_copy slice_copy split_copy
        split_with_sizes_copy squeeze_copy t_copy transpose_copy unbind_copy unfold_copy unsqueeze_copy view_copy
        unsafe_chunk unsafe_split float double half long int short char cfloat cdouble bool bfloat16 byte item/float
        item/int item/bool detach hash_tensor as_strided as_strided_copy cpu to_mkldnn atleast_1d atleast_2d
        positive isreal hsplit vsplit dsplit resolve_conj resolve_neg conj adjoint combinations nonzero_static
        unravel_index reshape_as view_as sum_to_size view_as_real_copy view_as_complex_copy
    """),
    "type": "x.type(torch.float64)",
}
