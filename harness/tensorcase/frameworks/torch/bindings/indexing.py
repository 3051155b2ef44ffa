"""How torch spells reads and writes with brackets."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_WITH_A_SLICE = """
    getitem/slice getitem/basic getitem/mixed getitem/apart getitem/inner-mask setitem/slice setitem/basic
    setitem/mixed setitem/apart
"""

TABLE: Table = {
    **usual("""
        getitem/integer getitem/index getitem/inner getitem/pair getitem/between getitem/list getitem/mask
        setitem/integer setitem/index setitem/inner setitem/mask setitem/row-mask setitem/inner-mask
        setitem/masked-update
    """),
    **dict.fromkeys(_WITH_A_SLICE.split(), Binding(refuses={"step": [-1, -2]})),  # it has no negative strides
}
