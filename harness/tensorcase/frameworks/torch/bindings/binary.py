"""How torch spells the elementwise functions of several operands."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        add sub mul div floor_divide remainder fmod pow float_power maximum minimum fmax fmin atan2 hypot copysign
        heaviside nextafter ldexp logaddexp logaddexp2 xlogy xlog1py igamma igammac rsub complex polar eq ne lt le
        gt ge isclose logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor gcd lcm lerp addcmul
        addcdiv clamp/tensors where
    """),
    **dict.fromkeys(("bitwise_left_shift", "bitwise_right_shift"), Binding(lacks="is_arithmetic")),
}
