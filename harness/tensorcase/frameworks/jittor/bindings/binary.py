"""How Jittor spells the elementwise functions of several operands."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("""
        floor_divide pow maximum minimum hypot logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
    """),
    **renamed(mul="multiply", remainder="mod"),
    **renamed(eq="equal", ne="not_equal", lt="less", le="less_equal", gt="greater", ge="greater_equal"),
    "add": Binding(lacks="alpha"),
    "sub": Binding(aka="subtract", lacks="alpha"),
    "div": Binding(aka="divide", lacks="rounding_mode"),
    "atan2": "jt.arctan2(x, y)",
    "bitwise_left_shift": Binding("jt.left_shift(x, y)", lacks="is_arithmetic"),
    "bitwise_right_shift": Binding("jt.right_shift(x, y)", lacks="is_arithmetic"),
    "where": "jt.ternary(condition, x, y)",
}
