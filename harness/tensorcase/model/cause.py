"""A cause: the conditions without which a failure goes away."""

from __future__ import annotations

from typing import AbstractSet, FrozenSet, NamedTuple

# Each kind of condition, and how one is named in results. A finding's id is a hash of these names, so they are fixed.
KINDS = {
    "layout": "{subject} {detail}",  # an operand, `out` or `gradient` has a layout of that family
    "shared": "{subject} shared",  # an operand or `out` shares memory with another operand
    "dtype": "{detail}",  # the data has a dtype of that group
    "index-dtype": "{subject} dtype",  # an index or a mask has an unusual dtype
    "mixed": "mixed",  # the operands have different dtypes
    "scalar": "scalar",  # an operand is a Python number, as the operator allows
    "wider-out": "wider out",  # `out` has a wider dtype than the result
    "resized-out": "resized out",  # `out` has another shape than the result
    "zeros": "zeros",  # an operand holds zeros, whole numbers, halves or equal values
    "values": "values",  # an operand holds other unusual values: negative, large or not finite, say
    "scale": "scale",  # an operand's values are tiny, far from 0, or close around a large mean
    "nonfinite": "nonfinite",  # an operand holds a NaN or an infinity among ordinary values
    "no-gradient": "no gradient",  # an operand that could have a gradient needs none
    "form": "{detail}",  # the call is in that form, such as in-place
    "variant": "{detail}",  # the mode is in that variant
    "parameter": "parameter {subject}",  # a parameter has an unusual value
    "empty": "empty",  # an axis has size 0
    "long": "long",  # an axis is long
    "shape": "shape",  # the shapes are unusual in some other way
    "rank": "rank",  # misuse: an operand has too many axes or too few
    "number": "number",  # misuse: a Python number stands where a tensor belongs
    "invalid": "invalid {subject}",  # misuse: an option or an index has a value outside its range
    "slight": "slight",  # the error is slight, so the finding never stands for a gross one
}


class Condition(NamedTuple):
    """One way in which a call is unusual. It is coarse, so that the variants of one bug share it."""

    kind: str  # a key of KINDS
    subject: str = ""  # the operand or parameter, if the kind has one
    detail: str = ""  # the layout's family, the dtype's group, the form or the variant

    @property
    def name(self) -> str:
        """Its name in results, such as "x gapped"."""
        return KINDS[self.kind].format(subject=self.subject, detail=self.detail)

    @property
    def operand(self) -> str:
        """The operand that it is about, or "" if it is about none."""
        return "" if self.kind in ("parameter", "invalid") else self.subject

    @property
    def is_of_memory(self) -> bool:
        """Whether it is about where an operand's elements lie: its layout, or memory that it shares."""
        return self.kind in ("layout", "shared")


Cause = FrozenSet[Condition]

MIXED = Condition("mixed")
SCALAR = Condition("scalar")
WIDER_OUT = Condition("wider-out")
RESIZED_OUT = Condition("resized-out")
ZEROS = Condition("zeros")
VALUES = Condition("values")
SCALE = Condition("scale")
NONFINITE = Condition("nonfinite")
NO_GRADIENT = Condition("no-gradient")
EMPTY = Condition("empty")
LONG = Condition("long")
SHAPE = Condition("shape")
RANK = Condition("rank")
NUMBER = Condition("number")
SLIGHT = Condition("slight")


def of_layout(operand: str, family: str) -> Condition:
    return Condition("layout", operand, family)


def of_dtype(group: str) -> Condition:
    return Condition("dtype", detail=group)


def of_form(form: str) -> Condition:
    return Condition("form", detail=form)


def in_order(cause: Cause) -> list[Condition]:
    """Return a cause's conditions as they are stored and shown: by name, with "slight" last."""
    return sorted(cause, key=lambda each: (each == SLIGHT, each.name))


def names_of(cause: Cause) -> list[str]:
    """Return a cause as results give it, such as ["half", "x gapped"]."""
    return [each.name for each in in_order(cause)]


def with_gaps(conditions: AbstractSet[Condition]) -> Cause:
    """Return these conditions, and gaps in each operand that has an unusual layout.

    A bug that gaps in an operand bring out is taken to cover all that operand's layouts.
    """
    gaps = [of_layout(each.subject, "gapped") for each in conditions if each.kind == "layout"]
    return frozenset([*conditions, *gaps])
