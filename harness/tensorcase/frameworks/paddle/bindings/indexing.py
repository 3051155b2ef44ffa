"""How Paddle spells reads and writes with brackets."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    getitem/integer getitem/slice getitem/basic getitem/index getitem/inner getitem/pair getitem/mixed
    getitem/apart getitem/between getitem/list getitem/mask getitem/inner-mask setitem/integer setitem/slice
    setitem/basic setitem/index setitem/inner setitem/mixed setitem/apart setitem/mask setitem/row-mask
    setitem/inner-mask setitem/masked-update
""")
