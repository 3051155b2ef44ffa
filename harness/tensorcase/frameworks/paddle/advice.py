"""Paddle's everyday errors, as its releases word them."""

from __future__ import annotations

import re
from typing import Match

from .. import error_forms
from ..advice import (
    Advice,
    AdviceRule,
    Adviser,
    PastedError,
    calling,
    dtype,
    from_numpy,
    is_float,
    loosely,
    no_view,
    not_contiguous,
    saying,
)

SAY = Adviser(lambda wanted: f'.astype("{wanted}")', 'model.to(dtype="float32")')


def _retrieved(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a kernel that read an operand as another dtype.

    The kernel is chosen by the widest operand in some calls and by the first in others, so the order says little.
    """
    wanted, given = dtype(found[1]), dtype(found[2])
    if error.backward:
        return None
    if wanted == "bool" and re.search("where|mask", error.where):
        return SAY.mask(given)
    if calling(error) == "classes" and wanted == "int64":
        return SAY.labels(given, "label")
    return SAY.mismatch(wanted, given, error)


def _no_kernel(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a kernel that is not registered for a dtype."""
    given, kernel, supported = dtype(found[1]), found[2], found[3] or ""
    if given and not is_float(given) and calling(error) == "loss":
        return SAY.target(given, "float32")
    return SAY.no_kernel(kernel, found[1], error, supported)


def _checked(found: Match[str], error: PastedError) -> Advice | None:
    """Explain a failed check that lists the dtypes which an operand may have."""
    name, operator, allowed, given = found.groups()
    wanted = next((each for each in ("float32", "int64", "int32", "bool") if each in allowed), None)
    return SAY.needs(f"The operand {name} of {operator} is", wanted, given) if wanted and dtype(given) else None


RULES: list[AdviceRule] = [
    (r"trying to retrieve \((\w+)\) does not match the type of data \((\w+)\)", _retrieved),
    (r"the first tensor is (\w+), but \d+th tensor is (\w+)", lambda m, e: SAY.mismatch(m[1], m[2], e)),
    (r"got different data type x: (\w+), y: (\w+)", lambda m, e: SAY.mismatch(m[1], m[2], e)),
    (
        r"kernel with key \(\w+, [^,]{1,40}, (\w+)\) of kernel `(\w+)` is not registered"
        r"(?:.{0,99}?DataTypes: ([\w, ]+))?",
        _no_kernel,
    ),
    (r"data type of '([\w/]+)' in (\w+) must be \[([^\]]{0,200})\], but received (\w+)", _checked),
    (r"input only support int32 and int64(?:, but get (\w+))?", lambda m, e: SAY.indices(m[1])),
    (r"Index\)? holds the wrong type, it holds \[?(\w+)", lambda m, e: SAY.indices(m[1])),
    (r"data type of Input\(Index\) of \w+ must be int32 or int64", lambda m, e: SAY.indices()),
    (r"is expected to be a boolean Tensor, but got a Tensor with dtype ([\w.]+)", lambda m, e: SAY.mask(m[1])),
    (r"Input object type error or incompatible array data type", lambda m, e: from_numpy(None)),
    (r"The Tensor can not be viewed, please call reshape", lambda m, e: no_view("x.reshape([...])")),
    (
        r"stride of last dimension of input\(X\) to be 1",
        lambda m, e: None if e.backward else not_contiguous("The input"),
    ),
    (
        r"The `[-+]` operator, on a bool tensor",
        saying(
            "The tensor is bool, which has no sign.",
            f"Invert a mask with ~mask, or cast it: {SAY.line('x', 'float32')}",
        ),
    ),
    (
        r"(?:data type|dtype)[^.]{0,40}must be [^.]{0,80}?float32(?:.{0,120}?but got ([\w.]+))?",
        loosely(lambda m, e: SAY.needs("The input is", "float32", m[1])),
    ),
    (
        r"same dtype|data type of [\w ]{1,30} must be same|has different data type with",
        loosely(lambda m, e: SAY.differing(re.findall(r"paddle\.\w+", e.message), e)),
    ),
    error_forms.rule(SAY),
]
