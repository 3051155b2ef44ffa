"""Attention and recurrent cells."""

from tensorcase.operators.definition import Family

specify = Family()
SPECIFICATIONS = specify.specifications
