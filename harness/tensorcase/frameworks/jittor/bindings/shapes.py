"""How Jittor spells the operators that reshape, reorder, repeat or copy."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("reshape view flatten transpose t permute expand expand_as repeat flip"),
    "squeeze": Binding(refuses={"dim": [[0, -1]]}),
    "unsqueeze": Binding(refuses={"dim": [[0, 2]]}),
    "repeat_interleave": Binding(lacks="output_size"),
    "roll": Binding(keywords={"dim": "dims"}),
    **dict.fromkeys(("clone", "contiguous", "zeros_like", "full_like"), Binding(lacks="memory_format")),
    "ones_like": Binding(lacks="dtype memory_format"),
}
