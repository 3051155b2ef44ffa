"""Pooling."""

from tensorcase.operators.definition import Family

specify = Family()
SPECIFICATIONS = specify.specifications
