"""Jittor's everyday errors. It casts most operands by itself, so there are few."""

from __future__ import annotations

from typing import Match

from ..advice import SOURCES, Advice, AdviceRule, Adviser, PastedError, dtype, from_numpy, is_float, saying, told

SAY = Adviser(lambda wanted: f".{wanted}()", "model.float32()")
NUMPY_CODES = {"O": "object", "U": "str", "S": "bytes", "F": "complex64", "D": "complex128", "g": "longdouble"}


def _compiler(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a kernel that does not compile, since a bitwise operator was given a float."""
    given = next((each for each in map(dtype, found.groups()[:2]) if each and is_float(each)), "")
    wanted = "int32" if found[3] in ("<<", ">>") else "bool"
    cause = f"An operand of `{found[3]}` is {given}, so the kernel that Jittor writes for it does not compile."
    return Advice(cause, f"Cast it before the call: {SAY.line('x', wanted)}") if given else None


RULES: list[AdviceRule] = [
    (r"Numpy type not support, type_num: \d+(?: type_char: (\w))?", lambda m, e: from_numpy(NUMPY_CODES.get(m[1]))),
    (
        r"invalid operands of types \W(\w+)[^'\u2019]{0,40}\W.{0,30}?and \W(\w+).{0,60}?"
        r"to binary \Woperator(<<|>>|[&|^])",
        _compiler,
    ),
    (
        r"Loss should be float",
        saying(
            "The loss is an integer or a bool, as after a cast, a comparison or an argmax, so it has no gradient.",
            "Keep every step from the parameters to the loss in floats, with .float32() in place of that cast.",
        ),
    ),
    (
        r"Targets of grad should be float",
        saying(
            "A Var whose gradient is asked for holds integers. One made from whole numbers is int32.",
            f"Cast it before it is used: {SAY.line('x', 'float32')}",
        ),
    ),
    (
        r"type of two inputs should be the same|support float32 only now",
        saying(
            told(
                "The operands of a matrix product differ in dtype, and most often one is float64.", SOURCES["float64"]
            ),
            f"Cast the input, and any target or weight that the loss uses: {SAY.line('x', 'float32')}",
        ),
    ),
    (
        r"during compilation.{0,600}?random__T_(u?int\d+|bool)",
        lambda m, e: Advice(
            f"`jt.random` was asked for {m[1]}, and draws only floats.",
            'Draw "float32", or use jt.randint for integers.',
        ),
    ),
]
