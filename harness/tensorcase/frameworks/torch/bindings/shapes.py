"""How torch spells the operators that reshape, reorder, repeat or copy."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

FORMAT = {"memory_format": "memory_format=getattr(torch, memory_format)"}
UNSQUEEZE = Binding(refuses={"dim": [[0, 2]]})
_LIKE = Binding(keywords={**FORMAT, "dtype": "dtype=dtype and getattr(torch, dtype)"})

TABLE: Table = {
    **usual("""
        reshape view flatten unflatten ravel squeeze atleast_1d atleast_2d atleast_3d transpose t permute moveaxis
        expand broadcast_to expand_as broadcast_tensors tile repeat repeat_interleave repeat_interleave/each fliplr
        flipud view_as_real view_as_complex
    """),
    "unsqueeze": UNSQUEEZE,
    "flip": Binding(refuses={"dims": [-1]}),
    "roll": Binding(keywords={"dim": "dims"}),
    "rot90": Binding(keywords={"turns": "k"}),
    **dict.fromkeys(("clone", "contiguous"), Binding(keywords=FORMAT)),
    **dict.fromkeys(("zeros_like", "ones_like", "full_like"), _LIKE),
}
