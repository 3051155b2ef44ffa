"""How Paddle spells the elementwise functions of several operands."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        add floor_divide remainder pow maximum minimum fmax fmin atan2 hypot copysign heaviside nextafter ldexp
        logaddexp complex polar isclose logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
        bitwise_left_shift bitwise_right_shift gcd lcm lerp where
    """),
    **renamed(sub="subtract", mul="multiply", div="divide"),
    **renamed(eq="equal", ne="not_equal", lt="less_than", le="less_equal"),
    **renamed(gt="greater_than", ge="greater_equal"),
    "add_n": "paddle.add_n([x, y, z])",
    "igamma": "paddle.gammainc(x, y)",
    "igammac": "paddle.gammaincc(x, y)",
}
