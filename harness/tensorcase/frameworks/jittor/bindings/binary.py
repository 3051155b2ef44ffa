"""How Jittor spells the elementwise functions of several operands."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        add floor_divide pow maximum minimum logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
    """),
    **renamed(sub="subtract", mul="multiply", div="divide", remainder="mod"),
    **renamed(eq="equal", ne="not_equal", lt="less", le="less_equal", gt="greater", ge="greater_equal"),
    "atan2": "jt.arctan2(x, y)",
    "bitwise_left_shift": "jt.left_shift(x, y)",
    "bitwise_right_shift": "jt.right_shift(x, y)",
    "where": "jt.ternary(condition, x, y)",
}
